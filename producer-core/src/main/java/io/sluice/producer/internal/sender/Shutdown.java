package io.sluice.producer.internal.sender;

import io.sluice.producer.Reason;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.config.DeliverySettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.metadata.Brokers;
import io.sluice.producer.internal.telemetry.Telemetry;
import java.util.concurrent.CompletableFuture;

/** The steps of {@code close}. The Sender takes them, so it makes no difference whether anyone waits. */
public final class Shutdown {
    private enum ShutdownStep {
        RUNNING,
        /** Records go on to their outcomes, until the deadline. */
        DRAINING,
        /** An open transaction is aborted, as it would hold up readers until it timed out; or a spool empties. The last metrics are pushed. */
        ENDING_TRANSACTION,
        /** A broker that answers {@code acks=0} gets to send its last answers. */
        DRAINING_CONNECTIONS,
        /** Every record has its outcome; the last callbacks are running. */
        STOPPED
    }

    private final BulkActions bulk;
    private final ProducerIdentity identity;
    private final Brokers brokers;
    private final SpoolStage spool;
    private final Telemetry telemetry;
    private final Mailbox mailbox;
    private final long requestTimeoutNanos;
    private ShutdownStep step = ShutdownStep.RUNNING;
    private CompletableFuture<Void> drained = new CompletableFuture<>();
    private CompletableFuture<Void> transactionEnded = drained;
    private long deadlineNanos = PartitionState.NEVER;

    public Shutdown(
            Settings settings,
            BulkActions bulk,
            ProducerIdentity identity,
            Brokers brokers,
            SpoolStage spool,
            Telemetry telemetry,
            Mailbox mailbox) {
        this.bulk = bulk;
        this.identity = identity;
        this.brokers = brokers;
        this.spool = spool;
        this.telemetry = telemetry;
        this.mailbox = mailbox;
        this.requestTimeoutNanos = settings.nanos(DeliverySettings.REQUEST_TIMEOUT_MS);
    }

    /** Starts closing. A later call can only bring the deadline forward. */
    void begin(CompletableFuture<Void> lastCallback, long limitNanos, long nowNanos) {
        if (limitNanos < deadlineNanos - nowNanos) {
            deadlineNanos = nowNanos + limitNanos;
        }
        if (step == ShutdownStep.RUNNING) {
            step = ShutdownStep.DRAINING;
            drained = lastCallback;
        }
    }

    void advance(long nowNanos) {
        if (step == ShutdownStep.DRAINING && drained.isDone()) {
            step = ShutdownStep.ENDING_TRANSACTION;
            transactionEnded = CompletableFuture.allOf(
                    identity.abortOpenTransaction(), spool.finishBacklog(nowNanos), telemetry.finish(nowNanos));
            var unused = transactionEnded.whenComplete((ended, failure) -> mailbox.nudge());
            deadlineNanos = Math.min(deadlineNanos, nowNanos + requestTimeoutNanos);
        }
        if (step == ShutdownStep.ENDING_TRANSACTION && transactionEnded.isDone()) {
            step = ShutdownStep.DRAINING_CONNECTIONS;
        }
        boolean done = step == ShutdownStep.DRAINING_CONNECTIONS && !brokers.anyMustDrainBeforeClose();
        if (step != ShutdownStep.STOPPED && (done || nowNanos >= deadlineNanos)) {
            step = ShutdownStep.STOPPED;
            String explanation = "the producer was closed first; flush before closing, or give close() more time";
            bulk.stopSending(new RecordFailure(Reason.CLOSED, explanation), nowNanos);
        }
    }

    long nextDeadlineNanos() {
        return step == ShutdownStep.STOPPED ? PartitionState.NEVER : deadlineNanos;
    }

    boolean isFinished() {
        return step == ShutdownStep.STOPPED && drained.isDone();
    }
}
