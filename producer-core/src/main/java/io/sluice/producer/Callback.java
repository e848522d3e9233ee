package io.sluice.producer;

import org.jspecify.annotations.Nullable;

/** Told the outcome of one record. A partition's callbacks run in the order of their records. */
@FunctionalInterface
public interface Callback {
    /**
     * Called exactly once, before the record's future completes.
     *
     * @param metadata never null; its offset is -1 if the record failed
     * @param exception why the record failed, or null if it was acknowledged
     */
    void onCompletion(RecordMetadata metadata, @Nullable Exception exception);
}
