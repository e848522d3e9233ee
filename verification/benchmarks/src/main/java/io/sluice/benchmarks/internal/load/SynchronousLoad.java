package io.sluice.benchmarks.internal.load;

import java.time.Duration;
import org.HdrHistogram.Histogram;

/** Waits for each record before sending the next. */
final class SynchronousLoad implements Load {
    private final Acknowledgements acknowledgements = new Acknowledgements();
    private final Client.Outlet outlet;
    private final Payloads payloads;
    private final String topic;

    SynchronousLoad(Client client, Workload workload) {
        outlet = client.outlet(acknowledgements);
        payloads = new Payloads(workload);
        topic = workload.topicNames().get(0);
    }

    @Override
    public Sample run(Duration length) throws Exception {
        Histogram latencyNanos = new Histogram(Duration.ofMinutes(5).toNanos(), 3);
        Meter meter = new Meter();
        long endNanos = System.nanoTime() + length.toNanos();
        int records = 0;
        while (System.nanoTime() - endNanos < 0) {
            latencyNanos.recordValue(timeOne(records++));
        }
        Sample sample = meter.stop(records, latencyNanos);
        acknowledgements.check(records);
        return sample;
    }

    private long timeOne(int record) throws Exception {
        long startNanos = System.nanoTime();
        outlet.send(topic, null, payloads.key(record), payloads.value(record)).get();
        return System.nanoTime() - startNanos;
    }
}
