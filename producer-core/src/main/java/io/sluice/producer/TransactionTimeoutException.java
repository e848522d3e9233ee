package io.sluice.producer;

import org.jspecify.annotations.Nullable;

/**
 * The caller stopped waiting, after {@code max.block.ms} or on an interrupt, while the producer goes on trying. The
 * outcome is unknown: a commit may yet succeed. Repeat the same call to learn the outcome, or close the producer.
 */
public final class TransactionTimeoutException extends TransactionException {
    private static final long serialVersionUID = 1L;

    public TransactionTimeoutException(String message, @Nullable String brokerError, @Nullable Throwable cause) {
        super(message, brokerError, cause);
    }
}
