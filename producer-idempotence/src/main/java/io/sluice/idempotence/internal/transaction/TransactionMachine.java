package io.sluice.idempotence.internal.transaction;

import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.protocol.internal.message.transaction.EndTxnRequest;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import org.jspecify.annotations.Nullable;

/**
 * The decisions of a transactional producer. It is told what the application calls and what becomes of records, and
 * says which {@link Step} to take next. Steps are taken one at a time. Not thread-safe.
 */
public final class TransactionMachine {
    private final Identity identity;
    private TransactionState state = TransactionState.NEW;
    private Transaction transaction = new Transaction();
    private @Nullable Failure failure;

    public TransactionMachine(String transactionalId, int transactionTimeoutMillis) {
        this.identity = new Identity(transactionalId, transactionTimeoutMillis);
    }

    public TransactionState state() {
        return state;
    }

    /** Why the state is MUST_ABORT or FAILED; otherwise null. */
    public @Nullable Failure failure() {
        return failure;
    }

    // The application's calls. Each must be among state().legalCalls().

    public void init() {
        enter(Call.INIT, TransactionState.INITIALIZING);
    }

    public void begin() {
        enter(Call.BEGIN, TransactionState.OPEN);
    }

    public void sendOffsets(GroupOffsets offsets) {
        enter(Call.SEND_OFFSETS, TransactionState.OPEN);
        // A call that is repeated after a timeout must wait for the first one's request, or it might never catch up.
        if (!offsets.equals(transaction.unsentOffsets.peekLast())) {
            transaction.unsentOffsets.add(offsets);
        }
    }

    public void commit() {
        enter(Call.COMMIT, TransactionState.COMMITTING);
    }

    public void abort() {
        if (state != TransactionState.ABORTING) {
            transaction.isDrained = false;
        }
        enter(Call.ABORT, TransactionState.ABORTING);
        transaction.unsentOffsets.clear();
        failure = null;
    }

    private void enter(Call call, TransactionState next) {
        assert state.legalCalls().contains(call) : call + " in " + state;
        state = next;
    }

    public boolean hasUnsentOffsets() {
        return !transaction.unsentOffsets.isEmpty();
    }

    // Records.

    /** Null until initialised. When it changes, every partition's sequence starts again at 0. */
    public @Nullable ProducerId producerId() {
        return identity.producerIdIfKnown();
    }

    public short maxProduceVersion() {
        return identity.protocol().maxVersion(ApiKey.PRODUCE);
    }

    /** Whether a batch may leave for this partition now. Under v1, asking is what gets the partition added. */
    public boolean mayProduce(String topic, int partition) {
        if (!isLive() || identity.needsNewEpoch()) {
            return false;
        }
        if (identity.protocol() == Protocol.V1) {
            return transaction.enrolment.admits(topic, partition);
        }
        transaction.mayHaveStarted = true;
        return true;
    }

    public void onRecordFailed(@Nullable ErrorCode error, Throwable cause, boolean leftSequenceGap) {
        transaction.spentItsEpoch |= leftSequenceGap;
        fail(Failure.ofRecord(error, cause));
    }

    /** Since the call to commit or abort, every record has had its outcome, and no Produce request is in flight. */
    public void onDrained() {
        if (state != TransactionState.COMMITTING && state != TransactionState.ABORTING) {
            return;
        }
        transaction.isDrained = true;
        if (!transaction.mayHaveStarted && !hasUnsentOffsets()) {
            forgetTransaction(transaction.previousEnd);
        }
    }

    // Coordinators.

    public void onFeatures(long featuresEpoch, Protocol offered) {
        identity.onFeatures(featuresEpoch, offered);
    }

    /** The request that should go to a coordinator now, if any. Asking changes nothing. */
    public @Nullable Step<?> nextStep() {
        if (state == TransactionState.NEW || state == TransactionState.FAILED) {
            return null;
        }
        if (identity.needsNewEpoch()) {
            return new InitStep(this);
        }
        GroupOffsets offsets = transaction.unsentOffsets.peek();
        if (isLive() && !transaction.isDrained && transaction.enrolment.wantsPartitions()) {
            return new AddPartitionsStep(this, transaction);
        }
        if (isLive() && offsets != null) {
            return identity.protocol() == Protocol.V1 && !transaction.enrolment.hasGroup(offsets.groupId())
                    ? new AddGroupStep(this, transaction, offsets.groupId())
                    : new CommitOffsetsStep(this, transaction, offsets);
        }
        if (transaction.seemsFenced && transaction.previousEnd != null) {
            return new AwaitMarkersStep(this, transaction, transaction.previousEnd);
        }
        if (transaction.isDrained && state != TransactionState.MUST_ABORT) {
            return new EndStep(this, transaction, state == TransactionState.COMMITTING);
        }
        return null;
    }

    /** The producer can do no more: it was closed, or its Sender died. */
    public void stop(Throwable cause) {
        fail(new Failure(Failure.Severity.FATAL, "The producer has stopped (" + cause.getMessage() + ")", null, cause));
    }

    /** The first failure is the one reported, unless a graver one follows. */
    void fail(Failure cause) {
        if (state == TransactionState.FAILED) {
            return;
        }
        if (cause.severity() != Failure.Severity.ABORTABLE) {
            failure = isCommitInDoubt() ? cause.withNote("The transaction may or may not have been committed") : cause;
            state = TransactionState.FAILED;
        } else if (isLive() && !transaction.mayHaveEnded) {
            failure = cause;
            state = TransactionState.MUST_ABORT;
        }
    }

    void onInitialized(ProducerId producerId) {
        identity.onInitialized(producerId);
        transaction.previousEnd = null;
        if (state == TransactionState.INITIALIZING) {
            state = TransactionState.READY;
        }
    }

    /** The call is answered at once. If a new epoch is needed, it is the next transaction that waits for it. */
    void onEnded(EndTxnRequest end, @Nullable ProducerId next) {
        if (state != TransactionState.FAILED) {
            identity.onTransactionEnded(next, transaction.spentItsEpoch);
            forgetTransaction(next == null ? null : end);
        }
    }

    Identity identity() {
        return identity;
    }

    private void forgetTransaction(@Nullable EndTxnRequest lastEnd) {
        transaction = new Transaction();
        transaction.previousEnd = lastEnd;
        state = TransactionState.READY;
    }

    /** A transaction is open and can still commit. */
    private boolean isLive() {
        return state == TransactionState.OPEN || state == TransactionState.COMMITTING;
    }

    private boolean isCommitInDoubt() {
        return state == TransactionState.COMMITTING && transaction.mayHaveEnded;
    }
}
