package io.sluice.producer.internal.pacing;

import io.sluice.broker.internal.base.Scheduler;
import io.sluice.broker.internal.cluster.ClusterOptions;
import io.sluice.broker.internal.cluster.Partition;
import io.sluice.broker.internal.cluster.Topic;
import io.sluice.broker.internal.core.ClusterCore;
import io.sluice.broker.internal.core.NodeServer;
import io.sluice.broker.internal.core.Peer;
import io.sluice.broker.internal.core.Session;
import io.sluice.producer.internal.network.Clock;
import io.sluice.producer.internal.network.Link;
import io.sluice.producer.internal.network.LinkListener;
import io.sluice.protocol.internal.message.Frames;
import io.sluice.protocol.internal.wire.ApiKey;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The mini-broker in simulated time, with one topic, behind links of a steady round trip. */
final class DistantCluster implements Clock {
    static final String TOPIC = "orders";

    final ClusterCore core;
    final Topic topic;
    Duration roundTrip = Duration.ofMillis(1);

    /** A node hangs up on connections beyond this many, as under {@code max.connections.per.ip}. */
    int connectionQuota = Integer.MAX_VALUE;

    /** Whether further attempts to connect get no answer, as behind a firewall that drops them. */
    boolean ignoresDials;

    int connectionsDialled;
    int mostConnectionsToANode;
    int largestRequestBytes;

    private final Scheduler scheduler;

    DistantCluster(int partitions, Consumer<ClusterOptions> setUp) {
        ClusterOptions options = new ClusterOptions();
        options.maxStoredBytes = 8 << 20;
        setUp.accept(options);
        core = new ClusterCore(options);
        scheduler = core.cluster().scheduler();
        topic = core.cluster().topics().create(TOPIC, partitions, options.nodes, Map.of());
    }

    @Override
    public long nanoTime() {
        return scheduler.nowNanos();
    }

    @Override
    public long currentTimeMillis() {
        return scheduler.wallClockMillis();
    }

    Scheduler.Timer after(Duration delay, Runnable task) {
        return scheduler.after(delay, task);
    }

    void pass(Duration time) {
        core.advance(nanoTime() + time.toNanos());
    }

    /** Stops the last replica of a partition from copying it, or lets it go on. */
    void holdFollower(int partitionNumber, boolean held) {
        Partition partition = topic.partition(partitionNumber);
        var replicas = partition.view().replicas();
        partition.holdReplication(core.cluster().node(replicas.get(replicas.size() - 1)), held);
    }

    long produceRequests() {
        return core.nodes().stream()
                .mapToLong(node -> node.requestCount(ApiKey.PRODUCE))
                .sum();
    }

    int connections() {
        return core.nodes().stream().mapToInt(NodeServer::connectionCount).sum();
    }

    Link open(int port, LinkListener listener, Runnable afterEvent) {
        connectionsDialled++;
        NodeServer server = core.nodes().stream()
                .filter(node -> node.node().port() == port)
                .findAny()
                .orElseThrow();
        Wire wire = new Wire(listener, afterEvent);
        after(roundTrip.dividedBy(2), () -> wire.connect(server));
        return wire;
    }

    private final class Wire implements Link {
        private final LinkListener listener;
        private final Runnable afterEvent;
        private @Nullable Session session;
        private boolean closed;

        Wire(LinkListener listener, Runnable afterEvent) {
            this.listener = listener;
            this.afterEvent = afterEvent;
        }

        void connect(NodeServer server) {
            if (closed || ignoresDials) return;
            if (server.connectionCount() >= connectionQuota) {
                hangUp();
                return;
            }
            session = server.connect(new Peer() {
                @Override
                public void send(ByteBuffer[] frame) {
                    ByteBuffer response = Frames.asReceived(frame);
                    toProducer(nowNanos -> listener.onFrame(response, nowNanos));
                }

                @Override
                public void close() {
                    hangUp();
                }
            });
            mostConnectionsToANode = Math.max(mostConnectionsToANode, server.connectionCount());
            toProducer(listener::onOpen);
        }

        @Override
        public boolean send(ByteBuffer[] frame) {
            ByteBuffer request = Frames.asReceived(frame);
            largestRequestBytes = Math.max(largestRequestBytes, request.remaining());
            after(roundTrip.dividedBy(2), () -> session.receive(request));
            return true;
        }

        @Override
        public boolean hasStartedFrame() {
            return true;
        }

        @Override
        public void close() {
            closed = true;
            if (session != null) after(roundTrip.dividedBy(2), session::disconnected);
        }

        private void hangUp() {
            toProducer(nowNanos -> listener.onClosed(new IOException("Connection reset"), nowNanos));
        }

        private void toProducer(LongConsumer event) {
            after(roundTrip.dividedBy(2), () -> {
                if (closed) return;
                event.accept(nanoTime());
                afterEvent.run();
            });
        }
    }
}
