package io.sluice.idempotence.internal.transaction;

import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.idempotence.internal.transaction.Transaction.Partition;
import io.sluice.protocol.internal.message.transaction.EndTxnRequest;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.Objects;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The decisions of a transactional producer. It is told what the application calls and what becomes of records, and
 * says which request to send next, as a {@link TxnRequestHandler}. One is in flight at a time. Not thread-safe.
 */
public final class TransactionStateMachine {
    final String transactionalId;
    final int transactionTimeoutMillis;

    /** Whether an expired transactional id costs only the open transaction. */
    final boolean renewsExpiredId;

    private TransactionState state = TransactionState.UNINITIALIZED;
    private Transaction transaction = new Transaction();
    private @Nullable TransactionFailure failure;
    private @Nullable ProducerId producerId;

    /** While true, InitProducerId is the only request that may be sent. */
    private boolean needsNewEpoch = true;

    /**
     * Under v1, the EndTxn of a prepared transaction. The next transaction needs a new epoch, or the old token would
     * commit it. The epoch is renewed only when that transaction begins, so until then the coordinator recognises a repeat.
     */
    private @Nullable EndTxnRequest endOfPrepared;

    /** Set in ENDING_PREPARED. */
    private @Nullable PreparedEnd preparedEnd;

    private TransactionProtocol protocol = TransactionProtocol.V1;

    /** What the cluster offers. It takes effect with the next epoch. */
    private TransactionProtocol nextProtocol = TransactionProtocol.V1;

    private long featuresEpoch = Long.MIN_VALUE;

    /** Whether InitProducerId can name the epoch that we hold, as from Kafka 2.5. */
    private boolean brokerChecksEpoch;

    private boolean brokerSupportsV2;

    public TransactionStateMachine(String transactionalId, int transactionTimeoutMillis, boolean renewsExpiredId) {
        this.transactionalId = transactionalId;
        this.transactionTimeoutMillis = transactionTimeoutMillis;
        this.renewsExpiredId = renewsExpiredId;
    }

    public TransactionState state() {
        return state;
    }

    /** Why the state is ABORTABLE_ERROR or FATAL_ERROR, or has gone back to UNINITIALIZED; otherwise null. */
    public @Nullable TransactionFailure failure() {
        return failure;
    }

    // The application's calls. Each must be among state().legalCalls().

    public void init() {
        enter(TransactionCall.INIT, TransactionState.INITIALIZING);
        failure = null;
    }

    public void begin() {
        enter(TransactionCall.BEGIN, TransactionState.IN_TRANSACTION);
    }

    public void sendOffsets(GroupOffsets offsets) {
        enter(TransactionCall.SEND_OFFSETS, TransactionState.IN_TRANSACTION);
        // A call that is repeated after a timeout must wait for the first one's request, or it might never catch up.
        if (!offsets.equals(transaction.pendingOffsets.peekLast())) {
            transaction.pendingOffsets.add(offsets);
        }
    }

    public void prepare() {
        enter(TransactionCall.PREPARE, state == TransactionState.PREPARED ? state : TransactionState.PREPARING);
    }

    /** The open transaction's token, from when it is prepared until it has ended. */
    public @Nullable PreparedState prepared() {
        return transaction.prepared;
    }

    /** Commits or aborts the open transaction, if that is prepared, or else one that any producer has prepared. */
    public PreparedEnd endPrepared(PreparedState prepared, boolean commit) {
        PreparedEnd end = new PreparedEnd(this, prepared, commit, prepared.equals(prepared()) ? null : state);
        enter(
                commit ? TransactionCall.COMMIT_PREPARED : TransactionCall.ABORT_PREPARED,
                TransactionState.ENDING_PREPARED);
        preparedEnd = end;
        if (prepared.isEmpty()) {
            end.onAccepted(null);
        }
        return end;
    }

    public void commit() {
        enter(TransactionCall.COMMIT, TransactionState.COMMITTING);
    }

    public void abort() {
        if (state != TransactionState.ABORTING) {
            transaction.isDrained = false;
        }
        enter(TransactionCall.ABORT, TransactionState.ABORTING);
        transaction.pendingOffsets.clear();
        failure = null;
    }

    private void enter(TransactionCall call, TransactionState next) {
        assert state.legalCalls().contains(call) : call + " in " + state;
        state = next;
    }

    public boolean hasPendingOffsets() {
        return !transaction.pendingOffsets.isEmpty();
    }

    // Records.

    /** Null until initialised. When it changes, every partition's sequence starts again at 0. */
    public @Nullable ProducerId producerId() {
        return producerId;
    }

    public short maxProduceVersion() {
        return protocol.maxVersion(ApiKey.PRODUCE);
    }

    /**
     * Notes that a partition has records. Under v1 the next request adds it, and under v2 its first write does.
     *
     * @param byRequest whether to add it by a request under v2 too
     */
    public void maybeAddPartition(String topic, int index, boolean byRequest) {
        Partition partition = new Partition(topic, index);
        if (!isWriting() || needsNewEpoch || transaction.partitions.contains(partition)) {
            return;
        }
        if (protocol == TransactionProtocol.V1 || byRequest || transaction.newPartitions.contains(partition)) {
            transaction.newPartitions.add(partition);
        } else {
            transaction.partitions.add(partition);
            transaction.mayHaveStarted = true;
        }
    }

    /** Whether a batch may leave for this partition now. */
    public boolean mayProduce(String topic, int index) {
        return isWriting() && transaction.partitions.contains(new Partition(topic, index));
    }

    public void onBatchWritten(LogPosition position) {
        if (transaction.lastBatch == null || position.offset() >= 0) {
            transaction.lastBatch = position;
        }
    }

    public void onRecordFailed(@Nullable ErrorCode error, Throwable cause, boolean leftSequenceGap) {
        if (transaction.prepared != null) {
            return; // All its records are written. This one comes from a send that raced with the call to prepare.
        }
        transaction.needsEpochBump |= leftSequenceGap;
        transaction.prefersEpochBump |= isWriting(); // not for a record that an abort dropped
        fail(TransactionFailure.ofRecord(error, cause, renewsExpiredId));
    }

    /** The transaction may now be prepared or ended: every record has had its outcome, and no Produce request is in flight. */
    public void onDrained() {
        if (state != TransactionState.PREPARING
                && state != TransactionState.COMMITTING
                && state != TransactionState.ABORTING) {
            return;
        }
        transaction.isDrained = true;
        if (transaction.mayHaveStarted || hasPendingOffsets()) {
            return;
        }
        if (state == TransactionState.PREPARING) {
            onPrepared();
        } else {
            forgetTransaction(transaction.previousEndTxn);
        }
    }

    // Coordinators.

    /** Brokers learn of an upgrade one by one, so the newest report counts rather than the last. */
    public void onFeatures(long epoch, TransactionProtocol finalized) {
        if (epoch > featuresEpoch) {
            featuresEpoch = epoch;
            nextProtocol = finalized;
        }
    }

    /** Notes what a broker supports before we use it. One that lacks the requests of v2 puts us back on v1. */
    public void onVersions(ToIntFunction<ApiKey> newest) {
        brokerChecksEpoch =
                newest.applyAsInt(ApiKey.INIT_PRODUCER_ID) >= InitProducerIdHandler.FIRST_VERSION_WITH_EPOCH;
        brokerSupportsV2 = TransactionProtocol.supportsV2(newest);
        if (!brokerSupportsV2) {
            fallBackToV1();
        }
    }

    /** An open transaction goes on under v1, as adding a partition a second time is harmless. */
    private void fallBackToV1() {
        nextProtocol = TransactionProtocol.V1;
        if (protocol == TransactionProtocol.V2) {
            protocol = TransactionProtocol.V1;
            transaction.partitions.clear();
            transaction.previousEndTxn = null;
            transaction.needsEpochBump = true; // a delayed v2 write would join the next transaction
        }
    }

    /** The request that should go to a coordinator now, if any. Asking changes nothing. */
    public @Nullable TxnRequestHandler<?> nextRequest() {
        if (state == TransactionState.UNINITIALIZED || state == TransactionState.FATAL_ERROR) {
            return null;
        }
        if (preparedEnd != null) {
            return preparedEnd.nextRequest();
        }
        if (endOfPrepared != null) {
            return isWriting() ? new CheckEpochHandler(this, endOfPrepared) : null;
        }
        if (needsNewEpoch) {
            return new InitProducerIdHandler(this);
        }
        GroupOffsets offsets = transaction.pendingOffsets.peek();
        if (isWriting() && !transaction.isDrained && !transaction.newPartitions.isEmpty()) {
            return AddPartitionsToTxnHandler.ofNewPartitions(this);
        }
        if (isWriting() && offsets != null) {
            return protocol == TransactionProtocol.V1 && !transaction.groups.contains(offsets.groupId())
                    ? new AddOffsetsToTxnHandler(this, offsets.groupId())
                    : new TxnOffsetCommitHandler(this, offsets);
        }
        if (transaction.abortWasFenced && transaction.previousEndTxn != null) {
            return new PreviousEndTxnHandler(this, transaction.previousEndTxn);
        }
        if (!transaction.isDrained || state == TransactionState.ABORTABLE_ERROR) {
            return null;
        }
        return state == TransactionState.PREPARING
                ? requestToConfirmOpen()
                : new EndTxnHandler(this, state == TransactionState.COMMITTING);
    }

    /**
     * A transaction that was timed out or fenced after its last write must not be prepared, since the application would
     * then commit its own data. Adding a partition or group again changes nothing, and is refused in just that case.
     */
    private TxnRequestHandler<?> requestToConfirmOpen() {
        LogPosition batch = transaction.lastBatch;
        return batch == null
                ? new AddOffsetsToTxnHandler(this, Objects.requireNonNull(transaction.lastGroup))
                : AddPartitionsToTxnHandler.toConfirmOpen(this, new Partition(batch.topic(), batch.partition()));
    }

    void onConfirmedOpen() {
        if (state == TransactionState.PREPARING && transaction.isDrained && !hasPendingOffsets()) {
            onPrepared();
        }
    }

    private void onPrepared() {
        boolean isEmpty = !transaction.mayHaveStarted;
        LogPosition batch = transaction.lastBatch;
        transaction.prepared = new PreparedState(
                transactionalId,
                Objects.requireNonNull(producerId),
                isEmpty ? null : protocol,
                isEmpty,
                batch == null || batch.offset() < 0 ? null : batch);
        transaction.isDrained = false; // The commit or abort sets it again.
        state = TransactionState.PREPARED;
    }

    void onPreparedEnded(PreparedEnd end, @Nullable ProducerId next) {
        if (!leaveEndingPrepared(end)) {
            return;
        }
        if (end.prepared.isEmpty()) {
            forgetTransaction(transaction.previousEndTxn);
        } else {
            onEnded(end.request(), next);
        }
    }

    /** Trouble with an earlier producer's transaction leaves this producer as it was. */
    void onPreparedEndFailed(PreparedEnd end, TransactionFailure cause) {
        if (leaveEndingPrepared(end)) {
            fail(cause);
        }
    }

    /** Returns whether the transaction was this producer's open one, in which case the caller sets the state. */
    private boolean leaveEndingPrepared(PreparedEnd end) {
        preparedEnd = null;
        if (end.interruptedState != null && state == TransactionState.ENDING_PREPARED) {
            state = end.interruptedState;
        }
        return end.interruptedState == null;
    }

    void onEpochChecked() {
        endOfPrepared = null;
    }

    /** The producer can do no more: it was closed, or its Sender died. */
    public void stop(Throwable cause) {
        fail(new TransactionFailure(
                TransactionFailure.Severity.FATAL,
                "The producer has stopped (" + cause.getMessage() + ")",
                null,
                cause));
    }

    /** The first failure is the one reported, unless a fatal one follows. */
    void fail(TransactionFailure cause) {
        if (state == TransactionState.FATAL_ERROR) {
            return;
        }
        if (cause.severity() == TransactionFailure.Severity.INIT_DENIED) {
            failure = cause;
            state = TransactionState.UNINITIALIZED;
        } else if (cause.severity() != TransactionFailure.Severity.ABORTABLE) {
            failure = isCommitInDoubt() ? cause.withNote("The transaction may or may not have been committed") : cause;
            state = TransactionState.FATAL_ERROR;
            if (preparedEnd != null) {
                preparedEnd.onFailed(cause);
            }
        } else if (isWriting() && !transaction.mayHaveEnded) {
            failure = cause;
            state = TransactionState.ABORTABLE_ERROR;
        }
    }

    void onInitialized(ProducerId granted) {
        producerId = granted;
        protocol = nextProtocol; // nothing has used this epoch, so it may serve either
        needsNewEpoch = false;
        transaction.previousEndTxn = null;
        if (state == TransactionState.INITIALIZING) {
            state = TransactionState.READY;
        }
    }

    /**
     * Ends the commit or abort. If a new epoch is needed, the next transaction waits for it, not this call.
     *
     * @param next the id and epoch that EndTxn returns under v2
     */
    void onEnded(EndTxnRequest end, @Nullable ProducerId next) {
        if (state != TransactionState.FATAL_ERROR) {
            producerId = next == null ? producerId : next;
            boolean bump = transaction.needsEpochBump || (transaction.prefersEpochBump && brokerChecksEpoch);
            endOfPrepared = next == null && transaction.prepared != null ? end : null;
            needsNewEpoch = (next == null && bump) || endOfPrepared != null || protocol != nextProtocol;
            forgetTransaction(next == null ? null : end);
        }
    }

    boolean brokerChecksEpoch() {
        return brokerChecksEpoch;
    }

    boolean brokerSupportsV2() {
        return brokerSupportsV2;
    }

    TransactionProtocol offeredProtocol() {
        return nextProtocol;
    }

    TransactionProtocol protocol() {
        return protocol;
    }

    Transaction transaction() {
        return transaction;
    }

    private void forgetTransaction(@Nullable EndTxnRequest lastEnd) {
        transaction = new Transaction();
        transaction.previousEndTxn = lastEnd;
        state = TransactionState.READY;
    }

    /** Whether records and offsets may still be on their way into the transaction. */
    private boolean isWriting() {
        return state == TransactionState.IN_TRANSACTION
                || state == TransactionState.PREPARING
                || state == TransactionState.COMMITTING;
    }

    private boolean isCommitInDoubt() {
        return state == TransactionState.COMMITTING && transaction.mayHaveEnded;
    }
}
