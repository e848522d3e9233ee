package io.sluice.producer.internal.metadata;

/** What the latest connections say about a cluster whose brokers are known. */
public enum Reachability {
    /** A connection is up, or none has failed since the last one was. */
    FINE,

    /** The last connection has broken, and some broker has not been dialled since. */
    IN_DOUBT,

    /** Every broker has been dialled in vain. */
    LOST
}
