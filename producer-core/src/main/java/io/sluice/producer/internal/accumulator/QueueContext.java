package io.sluice.producer.internal.accumulator;

import io.sluice.producer.internal.completion.Callbacks;
import io.sluice.producer.internal.completion.IncompleteBatches;
import io.sluice.producer.internal.completion.IncompleteBatches.FlushGroup;
import io.sluice.producer.internal.memory.ChunkPool;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.network.Clock;

/**
 * What all the queues of one producer share.
 *
 * @param transactionCheck throws if the transaction, if any, takes no records now
 * @param availabilityTimeoutNanos {@code partitioner.availability.timeout.ms}, or 0
 */
public record QueueContext(
        MemoryBudget budget,
        ChunkPool chunks,
        IncompleteBatches outstanding,
        Callbacks callbacks,
        SenderSignals signals,
        Clock clock,
        Runnable transactionCheck,
        int maxRequestBytes,
        long availabilityTimeoutNanos) {

    /** Counts a new batch or parked record. Joining first means that a commit either waits for it or forbids it. */
    FlushGroup joinCohort() throws Refusal {
        FlushGroup cohort = outstanding.join();
        if (cohort == null) {
            throw Refusal.closed();
        }
        try {
            transactionCheck.run();
        } catch (RuntimeException forbidden) {
            outstanding.leave(cohort);
            throw forbidden;
        }
        return cohort;
    }
}
