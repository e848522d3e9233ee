package io.sluice.kafka;

import java.time.Duration;
import java.util.List;
import java.util.stream.DoubleStream;

/** Adds up the spool's metrics of producers that share one {@code spool.dir}. */
final class SpoolGauges {
    private final List<? extends SluiceProducer<?, ?>> producers;

    SpoolGauges(List<? extends SluiceProducer<?, ?>> producers) {
        this.producers = producers;
    }

    SpoolStatus read() {
        return new SpoolStatus(
                values("spool-available-bytes").allMatch(bytes -> bytes > 0),
                (long) values("spool-records").sum(),
                (long) values("spool-bytes").sum(),
                Duration.ofMillis((long) (1_000 * largest("spool-oldest-record-age"))),
                // Each producer reports the dead letters of the whole directory.
                (long) largest("spool-dead-letter-file-records"));
    }

    private double largest(String name) {
        return values(name).max().orElse(0);
    }

    private DoubleStream values(String name) {
        return producers.stream()
                .flatMap(producer -> producer.metrics().values().stream())
                .filter(metric -> metric.metricName().name().equals(name))
                .mapToDouble(metric -> ((Number) metric.metricValue()).doubleValue());
    }
}
