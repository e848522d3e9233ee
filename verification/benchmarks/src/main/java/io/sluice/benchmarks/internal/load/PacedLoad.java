package io.sluice.benchmarks.internal.load;

import io.sluice.realkafka.internal.Pace;
import java.time.Duration;
import org.HdrHistogram.Histogram;

/**
 * Sends 100 records every millisecond. Latency runs from when a record was due, so a send that blocks counts against
 * the records behind it. A finer pace would need a spinning thread, whose CPU would drown the producer's.
 */
final class PacedLoad implements Load {
    private static final int TICKS_PER_SECOND = 1_000;
    private static final int RECORDS_PER_TICK = 100;

    private final Client client;
    private final Acknowledgements acknowledgements = new Acknowledgements();
    private final Histogram latencyNanos = new Histogram(Duration.ofMinutes(5).toNanos(), 3);
    private final Payloads payloads;
    private final String topic;

    PacedLoad(Client client, Workload workload) {
        this.client = client;
        payloads = new Payloads(workload);
        topic = workload.topicNames().get(0);
    }

    @Override
    public Sample run(Duration length) throws Exception {
        int records = (int) (length.toMillis() * TICKS_PER_SECOND / 1_000 * RECORDS_PER_TICK);
        latencyNanos.reset();
        Meter meter = new Meter();
        Pace pace = new Pace(TICKS_PER_SECOND);
        for (int first = 0; first < records; first += RECORDS_PER_TICK) {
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
        for (int record = first; record < first + RECORDS_PER_TICK; record++) {
            outlet.send(topic, null, payloads.key(record), payloads.value(record));
        }
    }
}
