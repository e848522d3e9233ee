package io.sluice.producer.internal.completion;

import org.jspecify.annotations.Nullable;

/** A batch's records, or one that waits for metadata, whose callbacks have not all run. */
public abstract class IncompleteEntry {
    // The place in IncompleteBatches, whose monitor guards it.
    @Nullable
    IncompleteEntry previous;

    @Nullable
    IncompleteEntry next;

    boolean isListed;

    /** How many flushes had begun when these records were accepted. */
    long flushesBefore;

    /** Whether a flush that waits for {@code other} would not wait for these. */
    public final boolean isAfterFlushOf(IncompleteEntry other) {
        return flushesBefore > other.flushesBefore;
    }

    /** Fails the records that have not been told an outcome, and leaves the list. Completion thread only. */
    protected abstract void failRemaining(RecordFailure failure);
}
