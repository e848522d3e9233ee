package io.sluice.producer.internal.transaction;

import io.sluice.idempotence.internal.transaction.TransactionCall;
import io.sluice.idempotence.internal.transaction.TransactionFailure;
import io.sluice.idempotence.internal.transaction.TransactionState;
import org.jspecify.annotations.Nullable;

/**
 * The transaction's state as {@code send} reads it, without a lock.
 *
 * @param serial counts the changes
 * @param mustRepeat a call that timed out, and whose outcome the application has yet to learn
 */
record PublishedState(
        long serial,
        TransactionState state,
        @Nullable TransactionFailure failure,
        @Nullable TransactionCall mustRepeat) {

    /** Throws what the application should see if it may not make this call now. */
    void checkLegal(TransactionCall call) {
        if (mustRepeat != null && state != TransactionState.FATAL_ERROR) {
            throw TransactionErrors.mustRepeat(call, mustRepeat);
        }
        if (!state.legalCalls().contains(call)) {
            throw failure == null ? TransactionErrors.wrongState(call, state) : TransactionErrors.of(failure);
        }
    }
}
