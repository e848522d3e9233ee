package io.sluice.broker.internal.transaction;

/** A producer id at one of its epochs. */
public record ProducerIdentity(long id, short epoch) {
    public static final ProducerIdentity NONE = new ProducerIdentity(-1, (short) -1);

    /** The last epoch that a producer is given: the one after it is kept for fencing. */
    static final short LAST_EPOCH = Short.MAX_VALUE - 1;

    ProducerIdentity raised() {
        return new ProducerIdentity(id, (short) (epoch + 1));
    }

    boolean isExhausted() {
        return epoch >= LAST_EPOCH;
    }
}
