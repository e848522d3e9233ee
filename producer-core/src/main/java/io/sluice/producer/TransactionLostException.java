package io.sluice.producer;

import org.jspecify.annotations.Nullable;

/**
 * A prepared transaction can no longer be committed, because the broker timed it out, a newer producer fenced it, or
 * it was aborted. To make up for it, send its records again from the application's own data.
 *
 * <p>If this producer prepared it, close the producer. One that was only recovering it can go on.
 */
public final class TransactionLostException extends FatalTransactionException {
    private static final long serialVersionUID = 1L;

    private final Delivery delivery;

    /** Makes one, as a test does for {@link MockProducer#failNextCommit}. */
    public TransactionLostException(String message, Delivery delivery, @Nullable String brokerError) {
        super(message, brokerError, null);
        this.delivery = delivery;
    }

    /**
     * {@link Delivery#NOT_WRITTEN} if it is known to have been aborted. {@link Delivery#MAYBE_WRITTEN} if an earlier
     * call may have committed it and the cluster can no longer tell, for the reason that the message gives.
     */
    public Delivery delivery() {
        return delivery;
    }
}
