package io.sluice.producer.internal.writer;

/** What a writer needs of its producer in order to wait for its records. */
public interface WriterHost {
    /** Has every record accepted so far sent without lingering. */
    void endLinger();

    boolean isInsideCallback();
}
