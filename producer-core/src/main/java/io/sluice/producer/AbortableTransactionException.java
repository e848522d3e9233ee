package io.sluice.producer;

import org.jspecify.annotations.Nullable;

/**
 * The open transaction cannot commit, and none of it has been committed. Call {@code abortTransaction}; the producer
 * can then begin another. If a record failed, its failure is the cause.
 */
public final class AbortableTransactionException extends TransactionException {
    private static final long serialVersionUID = 1L;

    public AbortableTransactionException(String message, @Nullable String brokerError, @Nullable Throwable cause) {
        super(message, brokerError, cause);
    }
}
