package io.sluice.producer.internal.transaction;

import io.sluice.idempotence.internal.transaction.TransactionFailure;
import io.sluice.idempotence.internal.transaction.TransactionState;

/**
 * Fails the records that can no longer be committed, so that they do not wait for their delivery timeout. Sender thread
 * only.
 */
final class DoomedRecords {
    private static final long NOT_DROPPED = -1;

    private final TransactionManager.Host host;

    /** The state in which unsent records were last dropped, so that they are not searched for at every step. */
    private long droppedAtSerial = NOT_DROPPED;

    private boolean hasFailedEverything;

    DoomedRecords(TransactionManager.Host host) {
        this.host = host;
    }

    /** A partition that may not produce has a batch, which the last search did not see. */
    void onPartitionHeld() {
        droppedAtSerial = NOT_DROPPED;
    }

    /** @param mayStartAfresh whether the producer can outlive a fatal error, under another transactional id */
    void fail(PublishedState now, boolean mayStartAfresh) {
        TransactionFailure failure = now.failure();
        if (failure != null && now.state() == TransactionState.FATAL_ERROR && !mayStartAfresh) {
            if (!hasFailedEverything) {
                hasFailedEverything = true;
                host.failEverything(TransactionErrors.of(failure));
            }
        } else if ((failure != null || now.state() == TransactionState.ABORTING) && now.serial() != droppedAtSerial) {
            // A batch in flight may come back for a retry, so drop again until there is none.
            droppedAtSerial = host.hasProduceInFlight() ? NOT_DROPPED : now.serial();
            host.dropUnsent(failure == null ? TransactionErrors.aborted() : TransactionErrors.of(failure));
        }
    }
}
