package io.sluice.producer.internal.pipeline;

import io.sluice.producer.internal.accumulator.Refusal;

/** Decides whether trouble on the {@link SendPath} fails the record, through its callback and future, or is thrown. */
public interface FailureRules {
    /** The SDK's rules: exceptions are thrown, except that {@code sendPaced} keeps a stream going past a bad record. */
    FailureRules SDK = new FailureRules() {
        @Override
        public boolean failsRecord(Exception thrownByPlugin, Wait wait) {
            return wait == Wait.NEVER_BUT_BORROW;
        }

        @Override
        public Refusal refusalFor(Exception trouble) {
            if (trouble instanceof Refusal refusal) {
                return refusal;
            }
            throw (RuntimeException) trouble;
        }
    };

    /** Whether what a serializer or a partitioner threw becomes a {@link Refusal}. */
    boolean failsRecord(Exception thrownByPlugin, Wait wait);

    /**
     * Returns the refusal to fail the record with, or throws what the caller is to get instead.
     *
     * @param trouble a {@link Refusal} or a {@link RuntimeException}
     */
    Refusal refusalFor(Exception trouble);
}
