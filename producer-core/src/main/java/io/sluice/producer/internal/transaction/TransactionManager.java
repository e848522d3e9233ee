package io.sluice.producer.internal.transaction;

import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.idempotence.internal.transaction.GroupOffsets;
import io.sluice.idempotence.internal.transaction.LogPosition;
import io.sluice.idempotence.internal.transaction.PreparedState;
import io.sluice.idempotence.internal.transaction.TransactionCall;
import io.sluice.idempotence.internal.transaction.TransactionFailure;
import io.sluice.idempotence.internal.transaction.TransactionState;
import io.sluice.idempotence.internal.transaction.TransactionStateMachine;
import io.sluice.idempotence.internal.transaction.TxnRequestHandler;
import io.sluice.producer.ConsumerGroupMetadata;
import io.sluice.producer.OffsetAndMetadata;
import io.sluice.producer.SluiceException;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.TransactionTimeoutException;
import io.sluice.producer.internal.config.DeliverySettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.connection.BrokerConnection;
import io.sluice.producer.internal.metadata.Brokers;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Shares the {@link TransactionStateMachine} between the application's threads and the Sender. A call moves the machine
 * and gets a future, the Sender sends what the machine then asks for, and {@link #publish} completes the future.
 *
 * <p>The monitor guards the machine and the calls' results; nothing blocks, and no application code runs, while it is
 * held. Only {@link #await} waits. A call in the wrong state throws at once.
 */
public final class TransactionManager {
    /** What transactions need from the Sender. Called on its thread, except where noted. */
    public interface Host {
        /** Runs a task on the Sender thread, and {@link TransactionManager#advance} after it. Any thread. */
        void post(Runnable task);

        /** Ends linger, and completes once every record accepted so far has had its callback. Any thread. */
        CompletableFuture<Void> flush();

        boolean hasProduceInFlight();

        /** Fails every record that is not in flight. */
        void dropUnsent(Throwable cause);

        /** Fails every record, now and from now on. */
        void failEverything(Throwable cause);

        /** {@link TransactionManager#mayProduce} may now be true for partitions that it held back. */
        void retryHeldPartitions();
    }

    private final Settings settings;
    private final Host host;
    private final CoordinatorClient coordinators;
    private final DoomedRecords doomed;
    private volatile String transactionalId;
    private TransactionStateMachine machine;
    private volatile PublishedState published = new PublishedState(0, TransactionState.UNINITIALIZED, null, null);

    /** The init, prepare, commit or abort under way. */
    private @Nullable CallResult pending;

    private @Nullable CallResult pendingOffsets;

    /** A call that timed out. The application must repeat it to learn its outcome, even if it has since finished. */
    private @Nullable CallResult timedOutCall;

    /** Whether a framework decides the fate of transactions: see {@link #makeResumable}. */
    private volatile boolean isResumable;

    /** The transaction that {@link #commit} and {@link #abort} end after {@link #resume}. */
    private volatile @Nullable PreparedState resumed;

    // Sender thread only.

    /** The prepare, commit or abort whose records have all had their callbacks. It still waits for requests in flight. */
    private @Nullable CallResult drained;

    private boolean hasWork;

    public TransactionManager(Settings settings, Brokers brokers, RandomGenerator random, Host host) {
        this.transactionalId = settings.get(DeliverySettings.TRANSACTIONAL_ID);
        this.host = host;
        this.settings = settings;
        this.doomed = new DoomedRecords(host);
        this.machine = newMachine(settings, transactionalId);
        this.coordinators = new CoordinatorClient(settings, brokers, random, this, host::retryHeldPartitions);
    }

    private static TransactionStateMachine newMachine(Settings settings, String transactionalId) {
        return new TransactionStateMachine(
                transactionalId,
                settings.get(DeliverySettings.TRANSACTION_TIMEOUT_MS),
                settings.get(DeliverySettings.TRANSACTIONAL_ID_RENEW_EXPIRED));
    }

    public String transactionalId() {
        return transactionalId;
    }

    // The application's threads.

    public CompletableFuture<Void> init() {
        resumed = null;
        CallResult result = start(TransactionCall.INIT, TransactionStateMachine::init);
        wakeSender();
        return result;
    }

    public synchronized void begin() {
        // An abort that timed out and then finished need not be repeated: inTransaction's caller never saw it.
        if (timedOutCall != null && timedOutCall.call == TransactionCall.ABORT && timedOutCall.isDone()) {
            setTimedOutCall(null);
        }
        published.checkLegal(TransactionCall.BEGIN);
        update(TransactionStateMachine::begin);
    }

    /**
     * Throws unless a transaction is open. Call it after the record has been counted for {@link Host#flush}. A commit
     * that races with the send then either waits for the record or makes this throw.
     */
    public void checkMaySend() {
        if (published.state() != TransactionState.IN_TRANSACTION) {
            published.checkLegal(TransactionCall.SEND);
        }
    }

    /** A record was refused before it was accepted, so the transaction is incomplete. */
    public void recordRefused(Throwable cause) {
        update(machine -> machine.onRecordFailed(null, cause, false));
        wakeSender();
    }

    public CompletableFuture<Void> sendOffsets(
            Map<TopicPartition, OffsetAndMetadata> offsets, ConsumerGroupMetadata group) {
        Objects.requireNonNull(group, "group");
        GroupOffsets copy = offsets.isEmpty() ? null : ConsumerOffsets.copyOf(offsets, group);
        CallResult result;
        synchronized (this) {
            published.checkLegal(TransactionCall.SEND_OFFSETS);
            if (copy != null) {
                machine.sendOffsets(copy);
            }
            result = pendingOffsets == null ? new CallResult(TransactionCall.SEND_OFFSETS) : pendingOffsets;
            pendingOffsets = result;
            publish();
        }
        wakeSender();
        return result;
    }

    public CompletableFuture<Void> prepare() {
        return flushFor(start(TransactionCall.PREPARE, TransactionStateMachine::prepare));
    }

    public CompletableFuture<Void> commit() {
        PreparedState other = resumed;
        return other != null
                ? endPrepared(other, true)
                : flushFor(start(TransactionCall.COMMIT, TransactionStateMachine::commit));
    }

    public CompletableFuture<Void> abort() {
        PreparedState other = resumed;
        return other != null
                ? endPrepared(other, false)
                : flushFor(start(TransactionCall.ABORT, TransactionStateMachine::abort));
    }

    public CompletableFuture<Void> endPrepared(PreparedState token, boolean commit) {
        TransactionCall call = commit ? TransactionCall.COMMIT_PREPARED : TransactionCall.ABORT_PREPARED;
        CallResult result;
        synchronized (this) {
            result = timedOutCall != null ? timedOutCall : pending;
            if (result != null && result.call == call) {
                if (!Objects.requireNonNull(result.preparedEnd).isFor(token)) {
                    throw TransactionErrors.otherToken(call);
                }
                timedOutCall = null;
            } else {
                published.checkLegal(call);
                if (machine.prepared() != null && !token.equals(machine.prepared())) {
                    throw TransactionErrors.otherToken(call);
                }
                result = new CallResult(call);
                result.preparedEnd = machine.endPrepared(token, commit);
                pending = result;
            }
            publish();
        }
        wakeSender();
        return result;
    }

    /**
     * For a framework that ends transactions from its checkpoints. From now on close leaves a transaction open, and a
     * fatal error lasts only until {@link #switchTo}.
     */
    public void makeResumable() {
        isResumable = true;
    }

    /** Starts afresh under another transactional id. A call that is still under way fails. */
    public synchronized void switchTo(String newId) {
        if (machine.state() == TransactionState.IN_TRANSACTION || machine.state() == TransactionState.PREPARING) {
            throw new IllegalStateException("Cannot change transactional.id while a transaction is open; end it first");
        }
        fail(new SluiceException("it was given transactional.id " + newId));
        machine = newMachine(settings, newId);
        transactionalId = newId;
        resumed = null;
        setTimedOutCall(null);
        host.post(coordinators::forgetLocations);
    }

    /** Makes {@link #commit} and {@link #abort} end the transaction that has this producer id and epoch. */
    public void resume(long producerId, short epoch) {
        resumed = new PreparedState(transactionalId, new ProducerId(producerId, epoch), null, false, null);
    }

    public long currentProducerId() {
        return resumedOrOwn().id();
    }

    public short currentEpoch() {
        return resumedOrOwn().epoch();
    }

    private ProducerId resumedOrOwn() {
        PreparedState other = resumed;
        return other != null ? other.producer() : Objects.requireNonNullElse(producerId(), ProducerId.NONE);
    }

    /**
     * For an orderly close: aborts an open transaction, which would hold up readers until it timed out, or lets a
     * commit under way finish, and aborts if that fails. A prepared transaction stays open. The future never fails.
     */
    public CompletableFuture<Void> abortIfOpen() {
        CallResult end = endForClose();
        return end == null
                ? CompletableFuture.completedFuture(null)
                : flushFor(end).exceptionallyComposeAsync(failure -> abortIfOpen(), host::post);
    }

    /**
     * Waits for a future that this object returned, and throws what the application should see.
     *
     * @return the token, if the call was {@link #prepare}
     */
    public @Nullable PreparedState await(CompletableFuture<Void> call, Duration maxBlock) {
        try {
            call.get(TimeUnit.NANOSECONDS.convert(maxBlock), TimeUnit.NANOSECONDS);
            return ((CallResult) call).prepared;
        } catch (TimeoutException e) {
            throw abandonWait(call);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw stopWaiting((CallResult) call, e);
        } catch (ExecutionException e) {
            // Made on the Sender thread, whose stack would tell the application nothing.
            throw (RuntimeException) Objects.requireNonNull(e.getCause()).fillInStackTrace();
        }
    }

    /** Notes that the caller no longer waits for this future, and returns what to tell it. */
    public TransactionTimeoutException abandonWait(CompletableFuture<Void> call) {
        return stopWaiting((CallResult) call, null);
    }

    /** The producer has closed or broken. Fails the call under way and all later ones, but no record. Any thread. */
    public synchronized void fail(Throwable cause) {
        // If an Error struck between a successful commit and its publication, report the success first.
        publish();
        update(machine -> machine.stop(cause));
    }

    // The Sender thread.

    /** Null until initialised. When it changes, every partition's sequence starts again at 0. */
    public synchronized @Nullable ProducerId producerId() {
        return machine.producerId();
    }

    /** Call when a partition has a batch to send, before asking {@link #mayProduce}. */
    public synchronized void maybeAddPartition(String topic, int partition, int leaderId, long nowNanos) {
        machine.maybeAddPartition(topic, partition, coordinators.addsByRequest(leaderId, nowNanos));
        if (!machine.mayProduce(topic, partition)) {
            hasWork = true; // either to add the partition, or to drop its records
            doomed.onPartitionHeld();
        }
    }

    /** Whether a batch may leave for this partition now. */
    public synchronized boolean mayProduce(String topic, int partition) {
        return machine.mayProduce(topic, partition);
    }

    /** Call before building a Produce request: an old leader changes {@link #mayProduce} and the version to use. */
    public synchronized void noteVersionsOf(BrokerConnection leader) {
        machine.onVersions(api -> CoordinatorClient.newestVersion(leader, api));
    }

    public synchronized short maxProduceVersion() {
        return machine.maxProduceVersion();
    }

    /** Why {@link #mayProduce} is still false, if a coordinator is the reason. */
    public @Nullable Throwable lastError() {
        String problem = coordinators.lastProblem();
        return problem == null ? null : new SluiceException(problem);
    }

    public synchronized void onBatchWritten(String topic, int partition, long baseOffset) {
        machine.onBatchWritten(new LogPosition(topic, partition, baseOffset));
    }

    public void onBatchFailed(@Nullable ErrorCode error, Throwable cause, boolean leftSequenceGap) {
        update(machine -> machine.onRecordFailed(error, cause, leftSequenceGap));
        hasWork = true;
    }

    public long nextDeadlineNanos() {
        return hasWork ? 0 : coordinators.nextDeadlineNanos();
    }

    public void advance(long nowNanos) {
        hasWork = false;
        update(machine -> {}); // a call that ran out of memory may have moved the machine and published nothing
        doomed.fail(published, isResumable);
        if (drained != null && !host.hasProduceInFlight()) {
            onDrained(drained);
            drained = null;
        }
        coordinators.advance(nowNanos);
    }

    // Calls and their results.

    /** Starts an init, prepare, commit or abort. A repeated call gets the result of the first. */
    private synchronized CallResult start(TransactionCall call, Consumer<TransactionStateMachine> transition) {
        CallResult result = timedOutCall;
        if (result != null && result.call == call) {
            timedOutCall = null;
        } else {
            published.checkLegal(call);
            transition.accept(machine);
            if (pending != null && pending.call != call) {
                pending.completeExceptionally(TransactionErrors.aborted()); // An abort overtakes a prepare.
                pending = null;
            }
            result = pending == null ? new CallResult(call) : pending;
            pending = result;
        }
        publish();
        return result;
    }

    /** Aborts whatever is open, and returns the commit or abort to wait for, if any. */
    private synchronized @Nullable CallResult endForClose() {
        TransactionState state = machine.state();
        if (isResumable
                || state == TransactionState.PREPARED
                || !state.legalCalls().contains(TransactionCall.ABORT)) {
            return state == TransactionState.COMMITTING || state == TransactionState.ABORTING ? pending : null;
        }
        CallResult timedOut = timedOutCall;
        setTimedOutCall(null);
        CallResult abort = start(TransactionCall.ABORT, TransactionStateMachine::abort);
        if (timedOut != null && timedOut.call == TransactionCall.COMMIT) {
            setTimedOutCall(timedOut); // a commit that timed out and then failed still says so when it is repeated
        }
        return abort;
    }

    /** EndTxn must wait until every record has had its outcome. */
    private CallResult flushFor(CallResult end) {
        if (!end.isDone()) {
            var unused = host.flush().whenComplete((done, failure) -> host.post(() -> onRecordsCompleted(end)));
            wakeSender();
        }
        return end;
    }

    /** {@link #advance} goes on from here to EndTxn, once no Produce request is in flight. */
    private void onRecordsCompleted(CallResult end) {
        if (!end.isDone()) {
            drained = end;
        }
    }

    /** Ignored if the commit or abort that asked for the drain has since failed. */
    private synchronized void onDrained(CallResult end) {
        if (pending == end) {
            update(TransactionStateMachine::onDrained);
        }
    }

    private TransactionTimeoutException stopWaiting(CallResult result, @Nullable InterruptedException interrupt) {
        // Sending offsets and preparing decide nothing, so the application may abort instead of repeating them.
        if (result.call != TransactionCall.SEND_OFFSETS && result.call != TransactionCall.PREPARE) {
            setTimedOutCall(result);
        }
        String waitingFor = Objects.requireNonNullElse(coordinators.describeWait(), "the transaction's records");
        return TransactionErrors.unfinished(result.call, waitingFor, interrupt);
    }

    private synchronized void setTimedOutCall(@Nullable CallResult result) {
        timedOutCall = result;
        publish();
    }

    private void wakeSender() {
        host.post(() -> hasWork = true);
    }

    synchronized @Nullable TxnRequestHandler<?> nextRequest() {
        return machine.nextRequest();
    }

    synchronized void update(Consumer<TransactionStateMachine> event) {
        event.accept(machine);
        publish();
    }

    synchronized <T extends @Nullable Object> T updateAndGet(Function<TransactionStateMachine, T> event) {
        T result = event.apply(machine);
        publish();
        return result;
    }

    /** Follows every change to the machine: tells {@code send} the new state, and completes the calls that have finished. */
    private void publish() {
        TransactionState state = machine.state();
        TransactionFailure failure = machine.failure();
        TransactionCall mustRepeat = timedOutCall == null ? null : timedOutCall.call;
        if (state != published.state() || mustRepeat != published.mustRepeat()) {
            published = new PublishedState(published.serial() + 1, state, failure, mustRepeat);
        }
        if (pending != null && pending.completeIfFinished(machine)) {
            pending = null;
        }
        if (pendingOffsets != null && (failure != null || !machine.hasPendingOffsets())) {
            if (pending != null && pending.call == TransactionCall.ABORT) {
                pendingOffsets.completeExceptionally(TransactionErrors.aborted());
            }
            pendingOffsets.finish(failure);
            pendingOffsets = null;
        }
    }
}
