package io.sluice.idempotence.internal.transaction;

import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.idempotence.internal.transaction.Transaction.Partition;
import io.sluice.protocol.internal.message.transaction.EndTxnRequest;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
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

    private TransactionProtocol protocol = TransactionProtocol.V1;

    /** What the cluster offers. It takes effect with the next epoch. */
    private TransactionProtocol nextProtocol = TransactionProtocol.V1;

    private long featuresEpoch = Long.MIN_VALUE;

    /** Whether InitProducerId can name the epoch that we hold, as from Kafka 2.5. */
    private boolean brokerChecksEpoch;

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

    /** Notes that a partition has records. Under v1 it is added by the next request, and under v2 by its first write. */
    public void maybeAddPartition(String topic, int index) {
        Partition partition = new Partition(topic, index);
        if (!isOpenOrCommitting() || needsNewEpoch || transaction.partitions.contains(partition)) {
            return;
        }
        if (protocol == TransactionProtocol.V1) {
            transaction.newPartitions.add(partition);
        } else {
            transaction.partitions.add(partition);
            transaction.mayHaveStarted = true;
        }
    }

    /** Whether a batch may leave for this partition now. */
    public boolean mayProduce(String topic, int index) {
        return isOpenOrCommitting() && transaction.partitions.contains(new Partition(topic, index));
    }

    public void onRecordFailed(@Nullable ErrorCode error, Throwable cause, boolean leftSequenceGap) {
        transaction.needsEpochBump |= leftSequenceGap;
        transaction.prefersEpochBump |= isOpenOrCommitting(); // not for a record that an abort dropped
        fail(TransactionFailure.ofRecord(error, cause, renewsExpiredId));
    }

    /** A commit or abort may now be sent: every record has had its outcome, and no Produce request is in flight. */
    public void onDrained() {
        if (state != TransactionState.COMMITTING && state != TransactionState.ABORTING) {
            return;
        }
        transaction.isDrained = true;
        if (!transaction.mayHaveStarted && !hasPendingOffsets()) {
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
        if (!TransactionProtocol.supportsV2(newest)) {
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
        if (needsNewEpoch) {
            return new InitProducerIdHandler(this);
        }
        GroupOffsets offsets = transaction.pendingOffsets.peek();
        if (isOpenOrCommitting() && !transaction.isDrained && !transaction.newPartitions.isEmpty()) {
            return new AddPartitionsToTxnHandler(this);
        }
        if (isOpenOrCommitting() && offsets != null) {
            return protocol == TransactionProtocol.V1 && !transaction.groups.contains(offsets.groupId())
                    ? new AddOffsetsToTxnHandler(this, offsets.groupId())
                    : new TxnOffsetCommitHandler(this, offsets);
        }
        if (transaction.abortWasFenced && transaction.previousEndTxn != null) {
            return new PreviousEndTxnHandler(this, transaction.previousEndTxn);
        }
        if (transaction.isDrained && state != TransactionState.ABORTABLE_ERROR) {
            return new EndTxnHandler(this, state == TransactionState.COMMITTING);
        }
        return null;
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
        } else if (isOpenOrCommitting() && !transaction.mayHaveEnded) {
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
            needsNewEpoch = (next == null && bump) || protocol != nextProtocol;
            forgetTransaction(next == null ? null : end);
        }
    }

    boolean brokerChecksEpoch() {
        return brokerChecksEpoch;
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

    private boolean isOpenOrCommitting() {
        return state == TransactionState.IN_TRANSACTION || state == TransactionState.COMMITTING;
    }

    private boolean isCommitInDoubt() {
        return state == TransactionState.COMMITTING && transaction.mayHaveEnded;
    }
}
