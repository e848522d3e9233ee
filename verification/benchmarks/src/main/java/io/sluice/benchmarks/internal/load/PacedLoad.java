package io.sluice.benchmarks.internal.load;

import io.sluice.realkafka.internal.Pace;
import java.time.Duration;
import org.HdrHistogram.Histogram;

/**
 * Sends at a steady rate, in at most one burst a millisecond. Latency runs from when a record was due, so a send that blocks counts against
 * the records behind it. A finer pace would need a spinning thread, whose CPU would drown the producer's.
 */
final class PacedLoad implements Load {
    private static final int MOST_TICKS_PER_SECOND = 1_000;

    private final Client client;
    private final Acknowledgements acknowledgements = new Acknowledgements();
    private final Histogram latencyNanos = new Histogram(Duration.ofMinutes(5).toNanos(), 3);
    private final Payloads payloads;
    private final String topic;
    private final int ticksPerSecond;
    private final int recordsPerTick;

    PacedLoad(Client client, Workload workload) {
        this.client = client;
        payloads = new Payloads(workload);
        topic = workload.topicNames().get(0);
        ticksPerSecond = Math.min(MOST_TICKS_PER_SECOND, workload.recordsPerSecond());
        recordsPerTick = workload.recordsPerSecond() / ticksPerSecond;
    }

    @Override
    public Sample run(Duration length) throws Exception {
        int records = (int) (length.toMillis() * ticksPerSecond / 1_000 * recordsPerTick);
        latencyNanos.reset();
        Meter meter = new Meter();
        Pace pace = new Pace(ticksPerSecond);
        for (int first = 0; first < records; first += recordsPerTick) {
            sendTick(first, pace.awaitTick());
        }
        client.flush();
        Sample sample = meter.stop(records, latencyNanos);
        acknowledgements.check(records);
        return sample;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback checks each outcome.
    private void sendTick(int first, long dueNanos) {
        Client.Outlet outlet = client.outlet(failure -> {
            latencyNanos.recordValue(System.nanoTime() - dueNanos);
            acknowledgements.onOutcome(failure);
        });
        for (int record = first; record < first + recordsPerTick; record++) {
            outlet.send(topic, null, payloads, record);
        }
    }
}
