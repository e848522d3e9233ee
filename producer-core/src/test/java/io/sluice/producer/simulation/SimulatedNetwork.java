package io.sluice.producer.simulation;

import static io.sluice.producer.simulation.Dice.MILLISECOND;

import io.sluice.broker.internal.core.NodeServer;
import io.sluice.broker.internal.core.Peer;
import io.sluice.broker.internal.core.Session;
import io.sluice.producer.internal.network.Link;
import io.sluice.producer.internal.network.LinkListener;
import io.sluice.producer.internal.network.Network;
import io.sluice.producer.internal.sender.Mailbox;
import io.sluice.protocol.internal.message.Frames;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.zip.CRC32C;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/**
 * Links from one producer to the cluster. Each keeps order, as TCP does. In a storm, writes stop half way, and frames
 * are held up so long that they arrive after the producer has given up on their link.
 */
final class SimulatedNetwork implements Network {
    final Wiretap wiretap;

    private final World world;
    private final Dice dice;
    private final Stragglers stragglers;
    private final Mailbox mailbox;
    private final Runnable wakeSender;
    private final long stormLatencyNanos;
    private final int partialWritePercent;
    private final int heldUpPercent;
    private final Set<Wire> openLinks = new LinkedHashSet<>();

    SimulatedNetwork(World world, Mailbox mailbox, Runnable wakeSender) {
        this.mailbox = mailbox;
        this.world = world;
        this.dice = world.dice;
        this.wakeSender = wakeSender;
        this.wiretap = new Wiretap(world);
        this.stragglers = new Stragglers(world);
        boolean stormy = world.scenario.isStormy();
        this.stormLatencyNanos = dice.oneOf(1, 3, stormy ? 10 : 3) * MILLISECOND;
        this.partialWritePercent = dice.oneOf(0, 5, 30);
        this.heldUpPercent = stormy ? dice.oneOf(0, 0, 2, 6) : 0;
    }

    int openLinks() {
        return openLinks.size();
    }

    void close() {
        List.copyOf(openLinks).forEach(Wire::close);
    }

    @Override
    public Link open(InetSocketAddress address, @Nullable SSLEngine tls, LinkListener listener) {
        Wire wire = new Wire(listener, address.getPort());
        openLinks.add(wire);
        world.after(dice.nanosUpTo(latencyNanos()), wire::connect);
        return wire;
    }

    /** All producers have the same after a storm, so that their rates can be compared. */
    private long latencyNanos() {
        return world.scenario.isStormy() && world.storm.isOver() ? MILLISECOND : stormLatencyNanos;
    }

    /** As the Sender's loop does. */
    private void deliver(LongConsumer event) {
        if (mailbox.isBroken()) return;
        try {
            event.accept(world.nanoTime());
        } catch (OutOfMemoryError error) {
            mailbox.onBroken(error);
        }
        wakeSender.run();
    }

    private boolean isRough() {
        return world.scenario.isStormy() && world.storm.isRising();
    }

    private final class Wire implements Link {
        private final LinkListener listener;
        private final int port;
        private final Wiretap.Line line;
        private @Nullable NodeServer broker;
        private @Nullable Session session;
        private boolean leadsToWrongBroker;
        private boolean closed;
        private boolean writing;
        private boolean startedFrame;
        private long lastToBrokerNanos;
        private long lastToProducerNanos;

        Wire(LinkListener listener, int port) {
            this.listener = listener;
            this.port = port;
            this.line = wiretap.line(port);
        }

        void connect() {
            if (closed) return;
            String shortage = world.shortages.refusalOfLink();
            if (shortage != null) {
                breakOff(shortage);
                return;
            }
            NodeServer occupant = world.reusedAddresses.occupantOf(port);
            leadsToWrongBroker = occupant != null;
            for (NodeServer server : leadsToWrongBroker ? List.of(occupant) : world.brokers.nodes()) {
                if ((leadsToWrongBroker || server.node().port() == port)
                        && !server.node().isStopped()) {
                    broker = server;
                    session = server.connect(new BrokerEnd());
                    toProducer(listener::onOpen);
                    return;
                }
            }
            breakOff("Connection refused");
        }

        @Override
        public boolean send(ByteBuffer[] frame) {
            if (closed || writing || session == null) throw new AssertionError("Wrote to a link that was not ready");
            ByteBuffer request = Frames.asReceived(frame);
            if (leadsToWrongBroker) world.reusedAddresses.checkRequestToWrongBroker(request);
            List<Attempt> batches = line.onRequest(request.duplicate());
            if (!dice.percent(partialWritePercent)) {
                finishWrite(frame, request, batches);
                return true;
            }
            writing = true;
            startedFrame = dice.percent(70);
            long stallNanos = isRough() ? dice.skewedNanosUpTo(world.scenario.requestTimeoutNanos() * 3 / 2) : 0;
            if (stallNanos > 0) world.faultTimes.add(world.nanoTime(), world.nanoTime() + stallNanos);
            world.after(stallNanos + dice.nanosUpTo(latencyNanos()), () -> {
                if (closed) return;
                if (!Frames.asReceived(frame).equals(request)) {
                    throw new AssertionError("A request's bytes changed while the socket held them");
                }
                finishWrite(frame, request, batches);
                deliver(listener::onWritten);
            });
            return false;
        }

        @Override
        public boolean hasStartedFrame() {
            return startedFrame;
        }

        @Override
        public void close() {
            if (closed) return;
            closed = true;
            openLinks.remove(this);
            line.onClosed();
            world.trace(() -> port + " closed");
            if (writing) world.note("network: link closed on a half-written request");
            if (session != null) toBroker(0, session::disconnected);
        }

        private void finishWrite(ByteBuffer[] frame, ByteBuffer request, List<Attempt> batches) {
            for (ByteBuffer part : frame) part.position(part.limit());
            writing = false;
            startedFrame = true;
            CRC32C checksum = new CRC32C();
            checksum.update(request.duplicate());
            world.fingerprint(checksum.getValue());
            boolean heldUp = isRough() && dice.percent(heldUpPercent);
            toBroker(heldUp ? dice.nanosUpTo(3 * world.scenario.requestTimeoutNanos()) : 0, () -> {
                if (closed) world.note("network: request arrived after its link was closed");
                stragglers.onArriving(batches, () -> arriveLate(request));
                if (session.wantsInput()) {
                    world.storm.batchFaults.deliver(
                            batches, wiretap, () -> session.receive(request.duplicate()), () -> arriveLate(request));
                } else {
                    session.receive(request.duplicate());
                }
            });
        }

        private void arriveLate(ByteBuffer request) {
            if (broker.node().isStopped()) return;
            Session abandoned = broker.connect(new BrokerEnd());
            abandoned.receive(request.duplicate());
            abandoned.disconnected();
        }

        private void toBroker(long extraNanos, Runnable arrival) {
            long nowNanos = world.nanoTime();
            if (extraNanos > 0) world.faultTimes.add(nowNanos, nowNanos + extraNanos);
            lastToBrokerNanos = Math.max(lastToBrokerNanos, nowNanos + extraNanos + dice.nanosUpTo(latencyNanos()));
            world.after(lastToBrokerNanos - nowNanos, arrival);
        }

        private void toProducer(LongConsumer arrival) {
            long nowNanos = world.nanoTime();
            lastToProducerNanos = Math.max(lastToProducerNanos, nowNanos + dice.nanosUpTo(latencyNanos()));
            world.after(lastToProducerNanos - nowNanos, () -> {
                if (!closed) deliver(arrival);
            });
        }

        private void breakOff(String why) {
            toProducer(nowNanos -> {
                close();
                listener.onClosed(new LinkFailure(why), nowNanos);
            });
        }

        private final class BrokerEnd implements Peer {
            @Override
            public void send(ByteBuffer[] frame) {
                ByteBuffer response = Frames.asReceived(frame);
                toProducer(nowNanos -> {
                    line.onResponse(response.duplicate());
                    listener.onFrame(response, nowNanos);
                    Arrays.fill(response.array(), (byte) -1); // a socket's buffer is used again
                });
            }

            @Override
            public void close() {
                breakOff("Connection reset");
            }
        }
    }

    /** Has no stack trace, which would cost more than the rest of a reconnection. */
    private static final class LinkFailure extends IOException {
        private static final long serialVersionUID = 1L;

        LinkFailure(String message) {
            super(message);
        }

        @Override
        public Throwable fillInStackTrace() {
            return this;
        }
    }
}
