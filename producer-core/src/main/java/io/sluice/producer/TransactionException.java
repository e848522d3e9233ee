package io.sluice.producer;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A transaction is in trouble. The subclass says what to do:
 *
 * <ul>
 *   <li>{@link AbortableTransactionException}: abort, then go on with the same producer.
 *   <li>{@link TransactionTimeoutException}: repeat the same call.
 *   <li>{@link FatalTransactionException}: close the producer.
 * </ul>
 */
public abstract sealed class TransactionException extends SluiceException
        permits AbortableTransactionException, TransactionTimeoutException, FatalTransactionException {
    private static final long serialVersionUID = 1L;

    private final @Nullable String brokerError;

    TransactionException(String message, @Nullable String brokerError, @Nullable Throwable cause) {
        super(message, cause);
        this.brokerError = brokerError;
    }

    /** The protocol's name for the error behind this, such as {@code PRODUCER_FENCED}, if a broker sent one. */
    public Optional<String> brokerError() {
        return Optional.ofNullable(brokerError);
    }
}
