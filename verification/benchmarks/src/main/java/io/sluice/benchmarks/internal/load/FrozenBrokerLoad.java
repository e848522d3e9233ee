package io.sluice.benchmarks.internal.load;

import io.sluice.broker.MiniBroker;
import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.Pace;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;

/**
 * One thread sends to a frozen broker's partitions until it blocks. Then another sends 20,000 records a second to a
 * healthy broker's. The result is the share of those that is acknowledged within the run.
 */
final class FrozenBrokerLoad implements Load {
    private static final String TOPIC = "half-frozen";
    private static final int HEALTHY_NODE = 0;
    private static final int FROZEN_NODE = 1;
    private static final int TICKS_PER_SECOND = 100;
    private static final int RECORDS_PER_TICK = 200;
    private static final Duration COUNTS_AS_BLOCKED = Duration.ofMillis(200);
    private static final Executor NEW_THREAD = task -> new Thread(task).start();

    private final ClientKind kind;
    private final Workload workload;
    private final Payloads payloads;
    private volatile boolean running;

    FrozenBrokerLoad(ClientKind kind, Workload workload) {
        this.kind = kind;
        this.workload = workload;
        payloads = new Payloads(workload);
    }

    @Override
    public Sample run(Duration length) throws Exception {
        try (MiniBroker broker = MiniBroker.builder().nodes(2).start()) {
            // One replica, or the healthy partitions would wait for their frozen follower.
            broker.createTopic(TOPIC, 2 * workload.partitions(), 1, Map.of());
            try (Client client = Client.open(
                    kind,
                    workload.setting("bootstrap.servers", broker.bootstrapServers())
                            .settings())) {
                Client.Outlet outlet = client.outlet(failure -> {});
                outlet.send(TOPIC, partitionOn(HEALTHY_NODE, 0), null, payloads.value(0))
                        .get();
                outlet.send(TOPIC, partitionOn(FROZEN_NODE, 0), null, payloads.value(0))
                        .get();
                return measure(broker, client, length);
            }
        }
    }

    private Sample measure(MiniBroker broker, Client client, Duration length) {
        running = true;
        broker.node(FROZEN_NODE).freeze();
        AtomicLong stalledSends = new AtomicLong();
        var stalled = CompletableFuture.runAsync(() -> flood(client, stalledSends), NEW_THREAD);
        for (long before = -1; before != stalledSends.get(); ) {
            before = stalledSends.get();
            Await.pause(COUNTS_AS_BLOCKED);
        }

        AtomicLong acknowledged = new AtomicLong();
        long startNanos = System.nanoTime();
        var healthy = CompletableFuture.runAsync(() -> sendPaced(client, acknowledged), NEW_THREAD);
        Await.pause(length);
        double kept =
                acknowledged.get() * 1e9 / (System.nanoTime() - startNanos) / (TICKS_PER_SECOND * RECORDS_PER_TICK);

        running = false;
        broker.node(FROZEN_NODE).thaw();
        Await.result(CompletableFuture.allOf(stalled, healthy));
        client.flush();
        return new Sample().with(Metric.RATE_KEPT, 100 * kept);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // These records only take up the buffer.
    private void flood(Client client, AtomicLong sends) {
        Client.Outlet outlet = client.outlet(failure -> {});
        for (int record = 0; running; record++) {
            outlet.send(TOPIC, partitionOn(FROZEN_NODE, record), payloads.key(record), payloads.value(record));
            sends.incrementAndGet();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback counts the successes.
    private void sendPaced(Client client, AtomicLong acknowledged) {
        Client.Outlet outlet = client.outlet(failure -> acknowledged.addAndGet(failure == null ? 1 : 0));
        Pace pace = new Pace(TICKS_PER_SECOND);
        for (int record = 0; running; record++) {
            if (record % RECORDS_PER_TICK == 0) {
                pace.awaitTick();
            }
            outlet.send(TOPIC, partitionOn(HEALTHY_NODE, record), payloads.key(record), payloads.value(record));
        }
    }

    /** The two nodes lead partitions in turn. */
    private int partitionOn(int node, int record) {
        return 2 * (record % workload.partitions()) + node;
    }
}
