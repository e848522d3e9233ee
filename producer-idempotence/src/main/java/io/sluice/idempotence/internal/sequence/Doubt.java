package io.sluice.idempotence.internal.sequence;

import org.jspecify.annotations.Nullable;

/**
 * The possibility that an attempt to write one batch has reached the log, or still will. The parts of a batch that is
 * split share its doubt. Sender thread only.
 */
final class Doubt {
    /** The doubt about the batch that this one was split from. */
    private final @Nullable Doubt inherited;

    private boolean resolved;

    Doubt(@Nullable Doubt inherited) {
        this.inherited = inherited;
    }

    boolean remains() {
        return !resolved;
    }

    /** Notes proof that the batch was not written, which holds for the larger ones that contained it too. */
    void resolve() {
        for (Doubt doubt = this; doubt != null; doubt = doubt.inherited) {
            doubt.resolved = true;
        }
    }
}
