package io.sluice.producer;

import org.jspecify.annotations.Nullable;

/**
 * The {@code transactional.id} is no longer this producer's: a newer instance took it, a transaction outlived {@code
 * transaction.timeout.ms}, or the id expired. Close the producer. Starting another would fence the newer instance.
 */
public final class ProducerFencedException extends FatalTransactionException {
    private static final long serialVersionUID = 1L;

    public ProducerFencedException(String message) {
        this(message, null, null);
    }

    public ProducerFencedException(String message, @Nullable String brokerError, @Nullable Throwable cause) {
        super(message, brokerError, cause);
    }
}
