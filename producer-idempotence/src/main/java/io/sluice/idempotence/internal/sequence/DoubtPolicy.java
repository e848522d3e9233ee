package io.sluice.idempotence.internal.sequence;

/**
 * What a partition does when a broker can no longer say whether it has a batch. {@link MemoryPolicy} gives the batch up,
 * and {@link SpoolPolicy} never does.
 */
public interface DoubtPolicy<B extends BatchDescriptor> {
    /** Judges the answer to a batch that is still unsettled. Most answers are left to the sequencer's common rules. */
    Verdict judge(PartitionSequencer<B> sequencer, B batch, Answer answer);
}
