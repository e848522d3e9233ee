package io.sluice.benchmarks.internal.load;

import io.sluice.producer.ByteArraySerializer;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.RecordWriter;
import io.sluice.producer.WriteListener;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** As {@link FloodLoad}, through one {@link RecordWriter}. */
final class WriterLoad implements Load, WriteListener {
    private static final int RECORDS_PER_CALL = 500;

    private final RecordWriter writer;
    private final Payloads payloads;
    private final AtomicLong written = new AtomicLong();
    private volatile @Nullable DeliveryException failure;
    private double recordsPerSecond = 30_000;

    WriterLoad(Workload workload) {
        payloads = new Payloads(workload);
        writer = new KafkaProducer<>(workload.settings(), new ByteArraySerializer(), new ByteArraySerializer())
                .writer(workload.topicNames().get(0), this);
    }

    @Override
    public Sample run(Duration length) throws IOException {
        int records = (int) Math.ceil(recordsPerSecond * length.toMillis() / 1e3);
        Meter meter = new Meter();
        for (int first = 0; first < records; first += RECORDS_PER_CALL) {
            writeSome(first, Math.min(records, first + RECORDS_PER_CALL));
        }
        writer.flush();
        Sample sample = meter.stop(records);
        if (written.getAndSet(0) != records) {
            throw new IllegalStateException("Not all of %d records were acknowledged".formatted(records), failure);
        }
        recordsPerSecond = sample.orZero(Metric.THROUGHPUT);
        return sample;
    }

    @Override
    public void onWritten(int count) {
        written.addAndGet(count);
    }

    @Override
    public void onFailed(long number, DeliveryException cause) {
        failure = cause;
    }

    private void writeSome(int first, int end) {
        for (int record = first; record < end; record++) {
            writer.write(payloads.key(record), payloads.value(record));
        }
    }
}
