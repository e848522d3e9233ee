package io.sluice.producer.internal.metrics;

import static io.sluice.producer.internal.metrics.Statistic.AVERAGE;
import static io.sluice.producer.internal.metrics.Statistic.COUNT;
import static io.sluice.producer.internal.metrics.Statistic.COUNT_PER_SECOND;
import static io.sluice.producer.internal.metrics.Statistic.MAX;
import static io.sluice.producer.internal.metrics.Statistic.P50;
import static io.sluice.producer.internal.metrics.Statistic.P99;
import static io.sluice.producer.internal.metrics.Statistic.SUM;
import static io.sluice.producer.internal.metrics.Statistic.SUM_PER_SECOND;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Every published metric. Where Apache's client measures the same thing the name and unit are the same, so that
 * dashboards carry over. This class is not loaded until someone looks at the metrics.
 */
final class MetricCatalog {
    private static final double NANOS_PER_MILLI = 1e6;
    private static final double NANOS_PER_SECOND = 1e9;

    private static final List<Definition> PRODUCER = producer();
    private static final List<Definition> TOPIC = topic();
    private static final List<Definition> BROKER =
            new MetricCatalog().requests().pacing().finish();
    private static final List<Definition> FAILURE = new MetricCatalog()
            .sum("record-failure", Quantity.FAILED_RECORDS, "Records that failed for this reason")
            .finish();

    private final List<Definition> definitions = new ArrayList<>();

    private MetricCatalog() {}

    static List<Definition> of(MetricGroup.Scope scope) {
        return switch (scope) {
            case PRODUCER -> PRODUCER;
            case TOPIC -> TOPIC;
            case BROKER -> BROKER;
            case FAILURE, TOPIC_FAILURE -> FAILURE;
        };
    }

    private static List<Definition> producer() {
        return new MetricCatalog()
                .batches()
                .add("compression-rate-avg", Quantity.COMPRESSION_RATIO, AVERAGE, 1, "Compressed size over raw size")
                .add("records-per-request-avg", Quantity.BATCH_RECORDS, AVERAGE, 1, "Records in a batch")
                .add("record-size-avg", Quantity.MEAN_RECORD_BYTES, AVERAGE, 1, "Bytes in an encoded record")
                .add("record-size-max", Quantity.LARGEST_RECORD_BYTES, MAX, 1, "Bytes in the largest encoded record")
                .requests()
                .buffer()
                .spool()
                .ioThread()
                .blockingCalls()
                .gauge("metadata-age", Gauge.METADATA_AGE_SECONDS, "Seconds since metadata last arrived")
                .finish();
    }

    private static List<Definition> topic() {
        return new MetricCatalog()
                .batches()
                .add("compression-rate", Quantity.COMPRESSION_RATIO, AVERAGE, 1, "Compressed size over raw size")
                .finish();
    }

    private MetricCatalog batches() {
        return sum("record-send", Quantity.BATCH_RECORDS, "Records sent, counting each attempt")
                .sum("record-ack", Quantity.ACKNOWLEDGED_RECORDS, "Records acknowledged")
                .sum("record-retry", Quantity.RETRIED_RECORDS, "Records queued for another attempt")
                .sum("record-error", Quantity.FAILED_RECORDS, "Records that failed")
                .sum("byte", Quantity.BATCH_BYTES, "Bytes of batches sent, after compression")
                .count("batch-send", Quantity.BATCH_BYTES, "Batches sent")
                .count("batch-split", Quantity.SPLITS, "Batches split after a broker refused them")
                .spread("batch-size", Quantity.BATCH_BYTES, 1, "Bytes in a batch, after compression")
                .add("batch-fill-avg", Quantity.BATCH_FILL, AVERAGE, 1, "A batch's size over its limit")
                .latency(
                        "record-queue-time",
                        Quantity.QUEUE_NANOS,
                        "Milliseconds from a batch's first record to its send")
                .latency(
                        "delivery-latency",
                        Quantity.DELIVERY_NANOS,
                        "Milliseconds from a batch's first record to its ack");
    }

    private MetricCatalog requests() {
        definitions.add(new Definition(
                "connection-count",
                "Open connections",
                group -> group.read(Quantity.CONNECTIONS_OPENED, COUNT)
                        - group.read(Quantity.CONNECTIONS_CLOSED, COUNT)));
        return count("request", Quantity.REQUEST_BYTES, "Requests sent")
                .count("response", Quantity.RESPONSE_BYTES, "Responses received")
                .sum("outgoing-byte", Quantity.REQUEST_BYTES, "Bytes of requests")
                .sum("incoming-byte", Quantity.RESPONSE_BYTES, "Bytes of responses")
                .spread("request-size", Quantity.REQUEST_BYTES, 1, "Bytes in a request")
                .latency("request-latency", Quantity.REQUEST_NANOS, "Milliseconds from a request to its response")
                .gauge("requests-in-flight", Gauge.REQUESTS_IN_FLIGHT, "Requests awaiting a response")
                .spread(
                        "produce-throttle-time",
                        Quantity.THROTTLE_MILLIS,
                        1,
                        "Milliseconds of pause a broker asked for")
                .count("connection-creation", Quantity.CONNECTIONS_OPENED, "Connections opened")
                .count("connection-close", Quantity.CONNECTIONS_CLOSED, "Connections closed")
                .count("successful-authentication", Quantity.LOGINS, "Connections that authenticated")
                .count("failed-authentication", Quantity.FAILED_LOGINS, "Connections that failed to authenticate");
    }

    private MetricCatalog pacing() {
        return gauge("pacing-round-trip", Gauge.ROUND_TRIP_MILLIS, "Estimated milliseconds of a round trip")
                .gauge("pacing-service-time", Gauge.SERVICE_MILLIS, "Estimated milliseconds of work on one request")
                .gauge("pacing-request-limit", Gauge.REQUEST_LIMIT_BYTES, "Bytes up to which a request is filled now");
    }

    private MetricCatalog spool() {
        return gauge("spool-records", Gauge.SPOOL_RECORDS, "Records in the spool that have not reached Kafka")
                .gauge("spool-bytes", Gauge.SPOOL_BYTES, "Bytes of those records on disk")
                .gauge(
                        "spool-oldest-record-age",
                        Gauge.SPOOL_AGE_SECONDS,
                        "Seconds since the oldest of them was stored")
                .gauge("spool-disk-bytes", Gauge.SPOOL_DISK_BYTES, "Bytes of the spool's files, without its reserve")
                .gauge(
                        "spool-available-bytes",
                        Gauge.SPOOL_AVAILABLE_BYTES,
                        "Bytes of records that the spool would still take")
                .gauge(
                        "spool-dead-letter-file-records",
                        Gauge.SPOOL_DEAD_LETTER_FILE_RECORDS,
                        "Records that the dead-letter files of spool.dir hold now")
                .gauge("spool-dead-letters", Gauge.SPOOL_DEAD_LETTERS, "Records put into the dead-letter file so far")
                .gauge(
                        "spool-possible-duplicates",
                        Gauge.SPOOL_POSSIBLE_DUPLICATES,
                        "Spooled records that may have been written twice so far")
                .gauge(
                        "spool-lost-records",
                        Gauge.SPOOL_LOST_RECORDS,
                        "Spooled records found damaged or missing so far")
                .gauge("spool-damaged-bytes", Gauge.SPOOL_DAMAGED_BYTES, "Damaged bytes found in the spool so far");
    }

    private MetricCatalog buffer() {
        Quantity wait = Quantity.BUFFER_WAIT_NANOS;
        return gauge("buffer-total-bytes", Gauge.BUFFER_TOTAL_BYTES, "The size of the buffer")
                .gauge("buffer-available-bytes", Gauge.BUFFER_AVAILABLE_BYTES, "Bytes of the buffer not in use")
                .gauge("waiting-threads", Gauge.WAITING_THREADS, "Threads waiting for buffer space")
                .count("buffer-exhausted", Quantity.BUFFER_REFUSALS, "Records refused for lack of buffer space")
                .add("bufferpool-wait-time-ns-total", wait, SUM, 1, "Nanoseconds spent waiting for buffer space")
                .add(
                        "bufferpool-wait-ratio",
                        wait,
                        SUM_PER_SECOND,
                        NANOS_PER_SECOND,
                        "Share of time spent waiting for space");
    }

    private MetricCatalog ioThread() {
        return count("select", Quantity.IO_WAIT_NANOS, "Turns of the I/O thread")
                .timeShare("io-wait", Quantity.IO_WAIT_NANOS, "the I/O thread spent waiting")
                .timeShare("io", Quantity.IO_WORK_NANOS, "the I/O thread spent working");
    }

    private MetricCatalog blockingCalls() {
        for (BlockingCall call : BlockingCall.values()) {
            String name = call.name().toLowerCase(Locale.ROOT).replace('_', '-');
            add(name + "-time-ns-total", call.quantity, SUM, 1, "Nanoseconds callers spent in " + name);
        }
        return this;
    }

    private MetricCatalog timeShare(String stem, Quantity quantity, String spent) {
        return add(stem + "-time-ns-total", quantity, SUM, 1, "Nanoseconds " + spent)
                .add(stem + "-time-ns-avg", quantity, AVERAGE, 1, "Nanoseconds a turn " + spent)
                .add(stem + "-ratio", quantity, SUM_PER_SECOND, NANOS_PER_SECOND, "Share of time " + spent);
    }

    private MetricCatalog sum(String stem, Quantity quantity, String what) {
        return add(stem + "-total", quantity, SUM, 1, what)
                .add(stem + "-rate", quantity, SUM_PER_SECOND, 1, what + ", per second");
    }

    private MetricCatalog count(String stem, Quantity quantity, String what) {
        return add(stem + "-total", quantity, COUNT, 1, what)
                .add(stem + "-rate", quantity, COUNT_PER_SECOND, 1, what + ", per second");
    }

    private MetricCatalog spread(String stem, Quantity quantity, double divisor, String what) {
        return add(stem + "-avg", quantity, AVERAGE, divisor, what + ": mean")
                .add(stem + "-max", quantity, MAX, divisor, what + ": maximum");
    }

    private MetricCatalog latency(String stem, Quantity quantity, String what) {
        return spread(stem, quantity, NANOS_PER_MILLI, what)
                .add(stem + "-p50", quantity, P50, NANOS_PER_MILLI, what + ": median")
                .add(stem + "-p99", quantity, P99, NANOS_PER_MILLI, what + ": 99th percentile");
    }

    private MetricCatalog gauge(String name, Gauge gauge, String description) {
        definitions.add(new Definition(name, description, group -> group.read(gauge)));
        return this;
    }

    private MetricCatalog add(String name, Quantity quantity, Statistic statistic, double divisor, String description) {
        definitions.add(new Definition(name, description, quantity, statistic, divisor));
        return this;
    }

    private List<Definition> finish() {
        return List.copyOf(definitions);
    }
}
