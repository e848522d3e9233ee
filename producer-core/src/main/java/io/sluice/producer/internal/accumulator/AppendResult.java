package io.sluice.producer.internal.accumulator;

/** What came of one try to put a record into a partition's queue, or among its topic's unassigned records. */
enum AppendResult {
    ACCEPTED,
    NO_MEMORY,
    /** The topic's routes have changed meanwhile, or the topic was idle and has been dropped. */
    STALE
}
