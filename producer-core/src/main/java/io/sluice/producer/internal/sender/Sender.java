package io.sluice.producer.internal.sender;

import io.sluice.producer.internal.completion.CallbackWatch;
import io.sluice.producer.internal.completion.IncompleteBatches;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.metadata.Brokers;
import io.sluice.producer.internal.metadata.Metadata;
import io.sluice.producer.internal.telemetry.Telemetry;

/**
 * One step of the producer's I/O loop. It has no thread of its own: a loop hands the network's events to the
 * connections, and then calls {@link #advance}, as it also does when the last call's deadline comes.
 */
public final class Sender {
    private final Mailbox mailbox;
    private final IncompleteBatches incomplete;
    private final Brokers brokers;
    private final Metadata metadata;
    private final ProducerIdentity identity;
    private final UnassignedTopics unassigned;
    private final Scheduler scheduler;
    private final Dispatcher dispatcher;
    private final BatchCompleter completer;
    private final CallbackWatch callbacks;
    private final SpoolStage spool;
    private final Telemetry telemetry;
    private final Shutdown shutdown;
    private final Breakdown breakdown;

    public Sender(
            Mailbox mailbox,
            IncompleteBatches incomplete,
            Brokers brokers,
            Metadata metadata,
            ProducerIdentity identity,
            UnassignedTopics unassigned,
            Scheduler scheduler,
            Dispatcher dispatcher,
            BatchCompleter completer,
            CallbackWatch callbacks,
            SpoolStage spool,
            Telemetry telemetry,
            Shutdown shutdown,
            Breakdown breakdown) {
        this.mailbox = mailbox;
        this.incomplete = incomplete;
        this.brokers = brokers;
        this.metadata = metadata;
        this.identity = identity;
        this.unassigned = unassigned;
        this.scheduler = scheduler;
        this.dispatcher = dispatcher;
        this.completer = completer;
        this.callbacks = callbacks;
        this.spool = spool;
        this.telemetry = telemetry;
        this.shutdown = shutdown;
        this.breakdown = breakdown;
    }

    /** Does all that is due, and returns when more will be, if no event comes first. It never throws. */
    public long advance(long nowNanos) {
        if (!mailbox.isBroken()) {
            try {
                step(nowNanos);
                return nextDeadlineNanos();
            } catch (Throwable unexpected) {
                mailbox.onBroken(unexpected);
            }
        }
        breakdown.advance();
        return PartitionState.NEVER;
    }

    /** Whether the producer is closed and every callback has run, so that the loop can end. */
    public boolean isFinished() {
        return mailbox.isBroken() ? breakdown.isFinished() : shutdown.isFinished() && spool.isClosed();
    }

    public long nextDeadlineNanos() {
        long deadlineNanos = Math.min(brokers.nextDeadlineNanos(), shutdown.nextDeadlineNanos());
        deadlineNanos = Math.min(deadlineNanos, Math.min(callbacks.nextDeadlineNanos(), spool.nextDeadlineNanos()));
        if (hasStopped()) {
            return deadlineNanos;
        }
        deadlineNanos =
                Math.min(deadlineNanos, Math.min(scheduler.nextDeadlineNanos(), unassigned.nextDeadlineNanos()));
        deadlineNanos = Math.min(deadlineNanos, dispatcher.nextDeadlineNanos());
        deadlineNanos = Math.min(deadlineNanos, telemetry.nextDeadlineNanos());
        return Math.min(deadlineNanos, Math.min(metadata.nextDeadlineNanos(), identity.nextDeadlineNanos()));
    }

    private void step(long nowNanos) {
        mailbox.runTasks(nowNanos);
        // What the network and the disk have just settled need not wait for the next requests to be built.
        completer.handOver();
        brokers.advance(nowNanos);
        unassigned.advance(nowNanos);
        scheduler.advance(nowNanos);
        shutdown.advance(nowNanos);
        if (!hasStopped()) {
            metadata.advance(nowNanos);
            identity.advance(nowNanos);
            telemetry.advance(nowNanos);
            spool.advance(nowNanos);
            dispatcher.dispatch(nowNanos);
        }
        RecordFailure terminal = incomplete.terminalFailure();
        if (terminal != null) {
            brokers.closeAll("the producer has stopped", nowNanos);
            spool.advanceStopped(BulkActions.exceptionFor(terminal), nowNanos);
        }
        completer.handOver();
        completer.keepTopicsInUse(nowNanos);
        callbacks.advance(nowNanos);
    }

    private boolean hasStopped() {
        return incomplete.terminalFailure() != null;
    }
}
