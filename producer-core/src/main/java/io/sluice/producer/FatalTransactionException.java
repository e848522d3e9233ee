package io.sluice.producer;

import org.jspecify.annotations.Nullable;

/**
 * This producer can do nothing more: close it. The cluster aborts a transaction that it left open, once that times out
 * or another producer starts with the same {@code transactional.id}. Where a commit may have gone through first, the
 * message says so.
 */
public sealed class FatalTransactionException extends TransactionException
        permits ProducerFencedException, TransactionLostException {
    private static final long serialVersionUID = 1L;

    public FatalTransactionException(String message, @Nullable String brokerError, @Nullable Throwable cause) {
        super(message, brokerError, cause);
    }
}
