package io.sluice.producer.internal.completion;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What {@code sendPaced} returns. It completes once the buffer has covered the memory that the record borrowed. */
public final class RoomFuture extends WatchedFuture<Void> {
    /** The future of the record, if that is in debt. */
    private @Nullable RecordFuture debtor;

    /**
     * Completes this when the loan is covered. The record's outcome completes it too, as its memory is free then, and
     * after a breakdown the loan would never be covered.
     *
     * @param covered null if the record borrowed nothing
     */
    public void awaitCover(@Nullable CompletableFuture<Void> covered, RecordPromise record) {
        if (covered == null || covered.isDone()) {
            return;
        }
        try {
            RecordFuture outcome = record.future();
            CallbackRunner callbacks = outcome.callbacks();
            var unusedCover = covered.thenRun(() -> callbacks.runLater(() -> complete(null)));
            var unusedOutcome = outcome.whenComplete((metadata, failure) -> complete(null));
            debtor = outcome;
        } catch (OutOfMemoryError cannotWait) {
            // The record is accepted, so the call must not throw. The caller is told at once that there is room.
        }
    }

    public void completeUnlessInDebt() {
        if (debtor == null) {
            complete(null);
        }
    }

    @Override
    @Nullable
    RecordFuture source() {
        return debtor;
    }
}
