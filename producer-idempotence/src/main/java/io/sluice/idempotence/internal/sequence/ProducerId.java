package io.sluice.idempotence.internal.sequence;

/** The name under which a broker remembers a producer's sequence numbers. */
public record ProducerId(long id, short epoch) {
    /** What a batch carries without idempotence. */
    public static final ProducerId NONE = new ProducerId(-1, (short) -1);
}
