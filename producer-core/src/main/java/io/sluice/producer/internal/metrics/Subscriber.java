package io.sluice.producer.internal.metrics;

/** Mirrors the registry somewhere else. Calls come one at a time, and never from the I/O thread. */
public interface Subscriber {
    void added(MetricGroup group);

    void removed(MetricGroup group);

    /** The producer has closed. No removals follow, so that the final figures can still be read. */
    default void close() {}
}
