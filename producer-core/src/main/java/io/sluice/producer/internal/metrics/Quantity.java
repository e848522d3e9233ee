package io.sluice.producer.internal.metrics;

/** What the producer's parts report. {@link MetricCatalog} derives the published metrics from these. */
enum Quantity {
    BATCH_RECORDS,
    BATCH_BYTES,
    BATCH_FILL,
    COMPRESSION_RATIO,
    MEAN_RECORD_BYTES,
    LARGEST_RECORD_BYTES,
    QUEUE_NANOS,
    DELIVERY_NANOS,
    ACKNOWLEDGED_RECORDS,
    RETRIED_RECORDS,
    FAILED_RECORDS,
    SPLITS,
    REQUEST_BYTES,
    RESPONSE_BYTES,
    REQUEST_NANOS,
    THROTTLE_MILLIS,
    CONNECTIONS_OPENED,
    CONNECTIONS_CLOSED,
    LOGINS,
    FAILED_LOGINS,
    BUFFER_WAIT_NANOS,
    BUFFER_REFUSALS,
    IO_WAIT_NANOS,
    IO_WORK_NANOS,
    FLUSH_NANOS,
    METADATA_WAIT_NANOS,
    TXN_INIT_NANOS,
    TXN_BEGIN_NANOS,
    TXN_SEND_OFFSETS_NANOS,
    TXN_COMMIT_NANOS,
    TXN_ABORT_NANOS;

    boolean hasPercentiles() {
        return this == QUEUE_NANOS || this == DELIVERY_NANOS || this == REQUEST_NANOS;
    }
}
