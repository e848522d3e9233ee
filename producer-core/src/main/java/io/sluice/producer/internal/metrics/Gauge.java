package io.sluice.producer.internal.metrics;

/** A current value, which is asked of its owner only when someone reads the metric. */
public enum Gauge {
    BUFFER_TOTAL_BYTES,
    BUFFER_AVAILABLE_BYTES,
    WAITING_THREADS,
    REQUESTS_IN_FLIGHT,
    ROUND_TRIP_MILLIS,
    SERVICE_MILLIS,
    REQUEST_LIMIT_BYTES,
    METADATA_AGE_SECONDS,
    SPOOL_RECORDS,
    SPOOL_BYTES,
    SPOOL_AGE_SECONDS,
    SPOOL_DISK_BYTES,
    SPOOL_DEAD_LETTERS,
    SPOOL_POSSIBLE_DUPLICATES,
    SPOOL_LOST_RECORDS,
    SPOOL_DAMAGED_BYTES
}
