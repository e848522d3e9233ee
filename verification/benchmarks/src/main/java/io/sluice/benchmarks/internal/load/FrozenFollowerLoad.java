package io.sluice.benchmarks.internal.load;

import io.sluice.realkafka.internal.Pace;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.LongAccumulator;

/**
 * Sends steadily to six partitions of one leader, and freezes the process of the broker that follows two of them. It
 * reports the longest wait of a record for the other four.
 */
public final class FrozenFollowerLoad implements Load {
    public static final int FROZEN_NODE = 2;

    /** The leader, and then the follower, of each partition. */
    public static final List<List<Integer>> REPLICAS = List.of(
            List.of(0, FROZEN_NODE),
            List.of(0, FROZEN_NODE),
            List.of(0, 1),
            List.of(0, 1),
            List.of(0, 1),
            List.of(0, 1));

    private static final int RECORDS_PER_SECOND = 2_000;
    private static final int FROZEN_SECONDS = 8;

    private final Acknowledgements acknowledgements = new Acknowledgements();
    private final LongAccumulator longestWaitNanos = new LongAccumulator(Math::max, 0);
    private final Client client;
    private final Payloads payloads;
    private final String topic;
    private final long followerPid;

    FrozenFollowerLoad(Client client, Workload workload) {
        this.client = client;
        payloads = new Payloads(workload);
        topic = workload.topicNames().get(0);
        followerPid = workload.followerPid();
    }

    @Override
    public Sample run(Duration unused) throws Exception {
        long records = sendFor(1);
        client.flush();
        longestWaitNanos.reset();
        signalFollower("STOP");
        try {
            records += sendFor(FROZEN_SECONDS);
        } finally {
            signalFollower("CONT");
        }
        client.flush();
        acknowledgements.check(records);
        return new Sample()
                .with(Metric.RECORDS, (double) records)
                .with(Metric.LONGEST_WAIT, (double) longestWaitNanos.get() / 1e6);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback checks each outcome.
    private int sendFor(int seconds) {
        Pace pace = new Pace(RECORDS_PER_SECOND);
        int records = seconds * RECORDS_PER_SECOND;
        for (int record = 0; record < records; record++) {
            long dueNanos = pace.awaitTick();
            int partition = record % REPLICAS.size();
            boolean healthy = !REPLICAS.get(partition).contains(FROZEN_NODE);
            Client.Outlet outlet = client.outlet(failure -> {
                if (healthy) longestWaitNanos.accumulate(System.nanoTime() - dueNanos);
                acknowledgements.onOutcome(failure);
            });
            outlet.send(topic, partition, payloads, record);
        }
        return records;
    }

    private void signalFollower(String signal) throws IOException, InterruptedException {
        Process kill = new ProcessBuilder("kill", "-" + signal, Long.toString(followerPid)).start();
        if (kill.waitFor() != 0) throw new IOException("Cannot send " + signal + " to the follower's process");
    }
}
