package io.sluice.producer.internal.transaction;

import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.idempotence.internal.transaction.Call;
import io.sluice.idempotence.internal.transaction.Failure;
import io.sluice.idempotence.internal.transaction.TransactionMachine;
import io.sluice.idempotence.internal.transaction.TransactionState;
import io.sluice.producer.ConsumerGroupMetadata;
import io.sluice.producer.OffsetAndMetadata;
import io.sluice.producer.SluiceException;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.TransactionTimeoutException;
import io.sluice.producer.internal.config.DeliverySettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.connection.BrokerConnection;
import io.sluice.producer.internal.connection.ConnectionFailure;
import io.sluice.producer.internal.transaction.SharedMachine.Outcome;
import io.sluice.producer.internal.transaction.SharedMachine.View;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Joins the transaction state machine to the application's threads on one side and to the Sender on the other. No call
 * but {@link #await} blocks. A call in the wrong state throws at once.
 */
public final class Transactions {
    /** What transactions need from the Sender. Called on its thread, except where noted. */
    public interface Host {
        /** Runs a task on the Sender thread, and {@link Transactions#advance} after it. Any thread. */
        void post(Runnable task);

        /** A connection that can take a request now. If there is none, starts connecting and returns null. */
        @Nullable
        BrokerConnection anyReadyConnection(long nowNanos);

        /** The same, to one broker. */
        @Nullable
        BrokerConnection readyConnectionTo(int nodeId, String host, int port, long nowNanos);

        /** The latest failure of any connection, or null if one has become ready since. */
        @Nullable
        ConnectionFailure lastConnectionFailure();

        /** Ends linger, and completes once every record accepted so far has had its callback. Any thread. */
        CompletableFuture<Void> drain();

        boolean hasProduceInFlight();

        /** Fails every record that is not in flight. */
        void dropUnsent(Throwable cause);

        void failEverything(Throwable cause);

        /** {@link Transactions#mayProduce} may now say yes where it said no. */
        void retryHeldPartitions();
    }

    private static final long NOT_SWEPT = -1;

    private final String transactionalId;
    private final Host host;
    private final SharedMachine shared;
    private final CoordinatorClient coordinators;

    // Sender thread only.
    private @Nullable Outcome drained;
    private long sweptViewSerial = NOT_SWEPT;
    private boolean hasFailedEverything;
    private boolean hasNews;

    public Transactions(Settings settings, Host host) {
        this.transactionalId = settings.get(DeliverySettings.TRANSACTIONAL_ID);
        this.host = host;
        this.shared = new SharedMachine(
                new TransactionMachine(transactionalId, settings.get(DeliverySettings.TRANSACTION_TIMEOUT_MS)));
        this.coordinators = new CoordinatorClient(settings, shared, host);
    }

    public String transactionalId() {
        return transactionalId;
    }

    // The application's threads.

    public CompletableFuture<Void> init() {
        Outcome outcome = shared.start(Call.INIT, TransactionMachine::init);
        wakeSender();
        return outcome;
    }

    public void begin() {
        shared.begin();
    }

    /**
     * Throws unless a transaction is open. To be sure that a record belongs to that transaction, call this once it counts
     * for {@link Host#drain}: a commit then either waits for the record or stops it.
     */
    public void checkMaySend() {
        View view = shared.view();
        if (view.state() != TransactionState.OPEN) {
            SharedMachine.checkLegal(Call.SEND, view);
        }
    }

    /** A record was refused before it was accepted, so the transaction is incomplete. */
    public void recordRefused(Throwable cause) {
        shared.update(machine -> machine.onRecordFailed(null, cause, false));
        wakeSender();
    }

    public CompletableFuture<Void> sendOffsets(
            Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata group) {
        Objects.requireNonNull(group, "group");
        Outcome outcome = shared.sendOffsets(offsets.isEmpty() ? null : ConsumerOffsets.copyOf(offsets, group));
        wakeSender();
        return outcome;
    }

    public CompletableFuture<Void> commit() {
        return drainFor(shared.start(Call.COMMIT, TransactionMachine::commit));
    }

    public CompletableFuture<Void> abort() {
        return drainFor(shared.start(Call.ABORT, TransactionMachine::abort));
    }

    /**
     * For an orderly close: aborts an open transaction, which would hold up readers until it timed out, or lets a
     * commit under way finish, and aborts if that fails. The future never fails.
     */
    public CompletableFuture<Void> abortIfOpen() {
        Outcome outcome = shared.abortIfOpen();
        return outcome == null
                ? CompletableFuture.completedFuture(null)
                : drainFor(outcome).exceptionallyComposeAsync(failure -> abortIfOpen(), host::post);
    }

    /** Waits for a future that this object returned, and throws what the application should see. */
    public void await(CompletableFuture<Void> call, Duration maxBlock) {
        try {
            call.get(TimeUnit.NANOSECONDS.convert(maxBlock), TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
            throw timedOut(call);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw stopWaiting((Outcome) call, e);
        } catch (ExecutionException e) {
            // Made on the Sender thread, whose stack would tell the application nothing.
            throw (SluiceException) Objects.requireNonNull(e.getCause()).fillInStackTrace();
        }
    }

    /** Notes that the caller no longer waits for this future, and returns what to tell it. */
    public TransactionTimeoutException timedOut(CompletableFuture<Void> call) {
        return stopWaiting((Outcome) call, null);
    }

    /** The producer has closed or broken. Fails the call under way and all later ones, but no record. Any thread. */
    public void fail(Throwable cause) {
        shared.update(machine -> machine.stop(cause));
    }

    // The Sender thread.

    /** Null until initialised. When it changes, every partition's sequence starts again at 0. */
    public @Nullable ProducerId producerId() {
        return shared.ask(TransactionMachine::producerId);
    }

    public short maxProduceVersion() {
        return shared.ask(TransactionMachine::maxProduceVersion);
    }

    /** Whether a batch may leave now. Ask only with a batch in hand: the answer commits us to the partition. */
    public boolean mayProduce(String topic, int partition) {
        boolean may = shared.ask(machine -> machine.mayProduce(topic, partition));
        if (!may) {
            hasNews = true;
            sweptViewSerial = NOT_SWEPT;
        }
        return may;
    }

    /** Why {@link #mayProduce} still says no, if a coordinator is the reason. */
    public @Nullable Throwable lastError() {
        String problem = coordinators.lastProblem();
        return problem == null ? null : new SluiceException(problem);
    }

    public void onBatchFailed(@Nullable ErrorCode error, Throwable cause, boolean leftSequenceGap) {
        shared.update(machine -> machine.onRecordFailed(error, cause, leftSequenceGap));
        hasNews = true;
    }

    public long nextDeadlineNanos() {
        return hasNews ? 0 : coordinators.nextDeadlineNanos();
    }

    public void advance(long nowNanos) {
        hasNews = false;
        failDoomedRecords();
        if (drained != null && !host.hasProduceInFlight()) {
            shared.onDrained(drained);
            drained = null;
        }
        coordinators.advance(nowNanos);
    }

    /** Records that can no longer be committed fail at once, rather than wait for their delivery timeout. */
    private void failDoomedRecords() {
        View view = shared.view();
        Failure failure = view.failure();
        if (failure != null && view.state() == TransactionState.FAILED) {
            if (!hasFailedEverything) {
                hasFailedEverything = true;
                host.failEverything(Explanations.of(failure));
            }
        } else if ((failure != null || view.state() == TransactionState.ABORTING) && view.serial() != sweptViewSerial) {
            // A batch in flight may come back for a retry, so sweep again until there is none.
            sweptViewSerial = host.hasProduceInFlight() ? NOT_SWEPT : view.serial();
            host.dropUnsent(failure == null ? Explanations.aborted() : Explanations.of(failure));
        }
    }

    private Outcome drainFor(Outcome end) {
        if (!end.isDone()) {
            var unused = host.drain().whenComplete((done, failure) -> host.post(() -> onDrained(end)));
            wakeSender();
        }
        return end;
    }

    private void onDrained(Outcome end) {
        if (!end.isDone()) {
            drained = end;
        }
    }

    private TransactionTimeoutException stopWaiting(Outcome outcome, @Nullable InterruptedException interrupt) {
        shared.markUnreported(outcome);
        String waitingFor = Objects.requireNonNullElse(coordinators.describeWait(), "the transaction's records");
        return Explanations.unfinished(outcome.call, waitingFor, interrupt);
    }

    private void wakeSender() {
        host.post(() -> hasNews = true);
    }
}
