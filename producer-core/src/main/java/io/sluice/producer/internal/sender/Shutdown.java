package io.sluice.producer.internal.sender;

import io.sluice.producer.Reason;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.transaction.TransactionManager;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The steps of {@code close}. The Sender takes them, so it makes no difference whether anyone waits. */
final class Shutdown {
    private enum Step {
        RUNNING,
        /** Records go on to their outcomes, until the deadline. */
        DRAINING,
        /** An open transaction is aborted, as it would hold up readers until it timed out. */
        ENDING_TRANSACTION,
        /** Every record has its outcome; the last callbacks are running. */
        STOPPED
    }

    private final Sender sender;
    private final @Nullable TransactionManager transactions;
    private final long requestTimeoutNanos;
    private Step step = Step.RUNNING;
    private CompletableFuture<Void> drained = new CompletableFuture<>();
    private CompletableFuture<Void> transactionEnded = drained;
    private long deadlineNanos = PartitionState.NEVER;

    Shutdown(Sender sender, @Nullable TransactionManager transactions, long requestTimeoutNanos) {
        this.sender = sender;
        this.transactions = transactions;
        this.requestTimeoutNanos = requestTimeoutNanos;
    }

    /** Starts closing. A later call can only bring the deadline forward. */
    void begin(CompletableFuture<Void> lastCallback, long limitNanos, long nowNanos) {
        if (limitNanos < deadlineNanos - nowNanos) {
            deadlineNanos = nowNanos + limitNanos;
        }
        if (step == Step.RUNNING) {
            step = Step.DRAINING;
            drained = wakeOn(lastCallback);
        }
    }

    void advance(long nowNanos) {
        if (step == Step.DRAINING && drained.isDone()) {
            step = Step.ENDING_TRANSACTION;
            transactionEnded = transactions == null ? drained : wakeOn(transactions.abortIfOpen());
            deadlineNanos = Math.min(deadlineNanos, nowNanos + requestTimeoutNanos);
        }
        boolean done = step == Step.ENDING_TRANSACTION && transactionEnded.isDone();
        if (step != Step.STOPPED && (done || nowNanos >= deadlineNanos)) {
            step = Step.STOPPED;
            sender.stopSending(new RecordFailure(
                    Reason.CLOSED, "the producer was closed first; flush before closing, or give close() more time"));
        }
    }

    long nextDeadlineNanos() {
        return step == Step.STOPPED ? PartitionState.NEVER : deadlineNanos;
    }

    boolean isFinished() {
        return step == Step.STOPPED && drained.isDone();
    }

    private CompletableFuture<Void> wakeOn(CompletableFuture<Void> event) {
        var unused = event.thenRun(() -> sender.post(nowNanos -> {}));
        return event;
    }
}
