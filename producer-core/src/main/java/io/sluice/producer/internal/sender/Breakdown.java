package io.sluice.producer.internal.sender;

import io.sluice.producer.Reason;
import io.sluice.producer.internal.accumulator.PartitionQueue;
import io.sluice.producer.internal.accumulator.RecordAccumulator;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.completion.CallbackRunner;
import io.sluice.producer.internal.completion.IncompleteBatches;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.network.Clock;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What is left to do once an {@link Error} or a bug has cut the Sender's work short. Its state may then be half changed,
 * so none of it is used: the records are found through {@link IncompleteBatches} and all fail. If the heap is full, each
 * step waits for it to clear.
 */
public final class Breakdown {
    private static final Logger LOG = LoggerFactory.getLogger(Breakdown.class);

    private enum BreakdownStep {
        REFUSE_RECORDS,
        FAIL_RECORDS,
        ANSWER_CALLERS,
        FAIL_TRANSACTION,
        LOG_THE_CAUSE
    }

    private static final List<BreakdownStep> STEPS = List.of(BreakdownStep.values());

    private final Mailbox mailbox;
    private final IncompleteBatches incomplete;
    private final MemoryBudget budget;
    private final RecordAccumulator accumulator;
    private final BatchCompleter completer;
    private final CallbackRunner callbacks;
    private final SenderCommands commands;
    private final ProducerIdentity identity;
    private final Clock clock;
    private int stepsTaken;

    public Breakdown(
            Mailbox mailbox,
            IncompleteBatches incomplete,
            MemoryBudget budget,
            RecordAccumulator accumulator,
            BatchCompleter completer,
            CallbackRunner callbacks,
            SenderCommands commands,
            ProducerIdentity identity,
            Clock clock) {
        this.mailbox = mailbox;
        this.incomplete = incomplete;
        this.budget = budget;
        this.accumulator = accumulator;
        this.completer = completer;
        this.callbacks = callbacks;
        this.commands = commands;
        this.identity = identity;
        this.clock = clock;
    }

    public static RecordFailure failureFor(@Nullable Throwable cause) {
        return new RecordFailure(Reason.PRODUCER_FAILED, "the producer broke down, so close it: " + cause, cause);
    }

    void advance() {
        while (stepsTaken < STEPS.size()) {
            try {
                take(STEPS.get(stepsTaken), Objects.requireNonNull(mailbox.breakdownCause()));
                stepsTaken++;
            } catch (OutOfMemoryError heapIsFull) {
                clock.awaitMemory();
            } catch (RuntimeException | Error brokenToo) {
                stepsTaken++; // the steps after it may still work
            }
        }
        mailbox.discardMail();
    }

    boolean isFinished() {
        return stepsTaken == STEPS.size() && incomplete.isClosed() && incomplete.isEmpty();
    }

    /** Each step can be repeated. They are compared one by one, as a switch would load a class. */
    private void take(BreakdownStep step, Throwable cause) {
        if (step == BreakdownStep.REFUSE_RECORDS) {
            incomplete.stop(failureFor(cause));
            budget.close();
            emptyQueues();
        } else if (step == BreakdownStep.FAIL_RECORDS) {
            completer.handOver();
            callbacks.submit(List.of(() -> incomplete.failAll(failureFor(cause))));
        } else if (step == BreakdownStep.ANSWER_CALLERS) {
            commands.failUnanswered();
        } else if (step == BreakdownStep.FAIL_TRANSACTION) {
            identity.onStopped(cause);
        } else {
            LOG.error("The producer has broken down; every record now fails", cause);
        }
    }

    /** Afterwards no record can join a batch, or move into one. */
    private void emptyQueues() {
        for (TopicQueues topic : accumulator.topics()) {
            topic.unassigned().takeToFail(Long.MAX_VALUE);
            for (PartitionQueue queue : topic.queues()) {
                queue.takeToFail(Long.MAX_VALUE);
            }
        }
    }
}
