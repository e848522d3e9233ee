package io.sluice.benchmarks.internal.load;

import java.time.Duration;
import org.HdrHistogram.Histogram;

/**
 * Sends a few records and waits for them together, again and again: by a commit if the producer is transactional, and
 * by a flush otherwise. The latency is that of a whole group.
 */
final class GroupLoad implements Load {
    private final Acknowledgements acknowledgements = new Acknowledgements();
    private final TextClient client;
    private final Client.Outlet outlet;
    private final Payloads payloads;
    private final String topic;
    private final int groupRecords;
    private final boolean transactional;
    private int nextRecord;

    GroupLoad(TextClient client, Workload workload) {
        this.client = client;
        outlet = client.outlet(acknowledgements);
        payloads = new Payloads(workload);
        topic = workload.topicNames().get(0);
        groupRecords = workload.groupRecords();
        transactional = workload.isTransactional();
    }

    @Override
    public Sample run(Duration length) throws Exception {
        Histogram latencyNanos = new Histogram(Duration.ofMinutes(5).toNanos(), 3);
        Meter meter = new Meter();
        long endNanos = System.nanoTime() + length.toNanos();
        while (System.nanoTime() - endNanos < 0) {
            latencyNanos.recordValue(timeOneGroup());
        }
        long records = latencyNanos.getTotalCount() * groupRecords;
        Sample sample = meter.stop(records, latencyNanos);
        acknowledgements.check(records);
        return sample;
    }

    private long timeOneGroup() {
        long startNanos = System.nanoTime();
        if (transactional) {
            client.inTransaction(this::sendGroup);
        } else {
            sendGroup();
            client.flush();
        }
        return System.nanoTime() - startNanos;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback checks each outcome.
    private void sendGroup() {
        for (int count = 0; count < groupRecords; count++) outlet.send(topic, null, payloads, nextRecord++);
    }
}
