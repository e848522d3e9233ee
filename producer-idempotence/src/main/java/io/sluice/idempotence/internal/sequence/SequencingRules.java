package io.sluice.idempotence.internal.sequence;

/**
 * What every partition of one producer goes by.
 *
 * @param maxInFlight how many of a partition's batches may await an answer
 * @param retries how many failed attempts a batch may follow with another
 * @param gapless whether no record may be written after one that failed
 */
public record SequencingRules(Mode mode, int maxInFlight, int retries, boolean gapless, ProducerIdSource ids) {
    /** Whether batches are numbered, and who may raise the epoch. */
    public enum Mode {
        /** No sequence numbers: a retry can duplicate. */
        PLAIN,
        /** Each partition raises its own epoch to start over. */
        IDEMPOTENT,
        /** The epoch belongs to the transaction coordinator. */
        TRANSACTIONAL
    }
}
