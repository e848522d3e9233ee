package io.sluice.producer.internal.accumulator;

import io.sluice.producer.internal.completion.CallbackRunner;
import io.sluice.producer.internal.completion.IncompleteBatches;
import io.sluice.producer.internal.completion.IncompleteEntry;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.memory.ChunkPool;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.network.Clock;
import org.jspecify.annotations.Nullable;

/**
 * What all the queues of one producer share.
 *
 * @param transactionCheck throws if the transaction, if any, takes no records now
 * @param requestFillBytes how far a request is filled, which bounds a batch of several records
 * @param hearsRefusals false with {@code acks=0}
 * @param availabilityTimeoutNanos {@code partitioner.availability.timeout.ms}, or 0
 */
public record QueueContext(
        MemoryBudget budget,
        ChunkPool chunks,
        IncompleteBatches incomplete,
        CallbackRunner callbacks,
        SenderSignals signals,
        AdaptiveLinger linger,
        Clock clock,
        Runnable transactionCheck,
        int maxRequestBytes,
        int requestFillBytes,
        boolean hearsRefusals,
        long availabilityTimeoutNanos) {

    /**
     * Lists a new batch or run of unassigned records. It is listed before the transaction is checked, so a commit that
     * begins at the same time either waits for it or makes the check fail.
     *
     * @param predecessor the run that a batch's first record comes from, which was accepted already
     */
    void accept(IncompleteEntry records, @Nullable UnassignedRun predecessor) throws Refusal {
        if (predecessor != null) {
            incomplete.addBefore(records, predecessor);
            return;
        }
        if (!incomplete.add(records)) {
            throw stopped();
        }
        try {
            transactionCheck.run();
        } catch (RuntimeException | Error forbidden) {
            incomplete.remove(records);
            throw forbidden;
        }
    }

    boolean isStopped() {
        return incomplete.isClosed() || incomplete.terminalFailure() != null;
    }

    Refusal stopped() {
        RecordFailure terminal = incomplete.terminalFailure();
        return terminal == null || incomplete.isClosed() ? Refusal.closed() : new Refusal(terminal);
    }
}
