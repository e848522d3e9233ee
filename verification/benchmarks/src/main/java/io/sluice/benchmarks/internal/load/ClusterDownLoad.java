package io.sluice.benchmarks.internal.load;

import io.sluice.broker.MiniBroker;
import io.sluice.realkafka.internal.Await;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** Fills a producer whose cluster has gone, and weighs all of it, metadata too: memory in use, less that after closing. */
final class ClusterDownLoad implements Load {
    private static final String TOPIC = "down";

    private final ClientKind kind;
    private final Workload workload;

    ClusterDownLoad(ClientKind kind, Workload workload) {
        this.kind = kind;
        // Going back to the bootstrap list would make Apache's client forget the topic, and so accept nothing.
        this.workload = workload.setting("max.block.ms", 0).setting("metadata.recovery.strategy", "none");
    }

    @Override
    public Sample run(Duration unused) {
        int idleThreads = Thread.activeCount();
        long fullBytes = weighWhenFull();
        Await.until("the producer's threads have ended", () -> Thread.activeCount() <= idleThreads);
        return new Sample().with(Metric.RETAINED, (fullBytes - liveBytes()) / (double) (1 << 20));
    }

    private long weighWhenFull() {
        try (Client client = connectThenLoseCluster()) {
            Client.Outlet outlet = client.outlet(failure -> {});
            byte[] value = new byte[workload.valueBytes()];
            Queue<Integer> withRoom = new ArrayDeque<>(
                    IntStream.range(0, workload.partitions()).boxed().toList());
            while (!withRoom.isEmpty()) {
                Integer partition = withRoom.remove();
                if (!outlet.send(TOPIC, partition, null, value).isDone()) {
                    withRoom.add(partition);
                }
            }
            return liveBytes();
        }
    }

    private Client connectThenLoseCluster() {
        try (MiniBroker broker = MiniBroker.start()) {
            broker.createTopic(TOPIC, workload.partitions());
            Client client = Client.open(
                    kind,
                    workload.setting("bootstrap.servers", broker.bootstrapServers())
                            .settings());
            Client.Outlet outlet = client.outlet(failure -> {});
            Await.until("a record is acknowledged", () -> {
                Future<?> first = outlet.send(TOPIC, 0, null, new byte[1]);
                return first.get() != null;
            });
            return client;
        }
    }

    static long liveBytes() {
        System.gc();
        Await.pause(Duration.ofMillis(50)); // Direct buffers are freed by another thread after a collection.
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed()
                + ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                        .mapToLong(BufferPoolMXBean::getMemoryUsed)
                        .sum();
    }
}
