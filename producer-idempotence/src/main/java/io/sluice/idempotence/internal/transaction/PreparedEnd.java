package io.sluice.idempotence.internal.transaction;

import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.idempotence.internal.transaction.TransactionFailure.Severity;
import io.sluice.protocol.internal.message.transaction.EndTxnRequest;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The commit or abort of a prepared transaction, which this producer or an earlier one wrote.
 *
 * <p>It sends EndTxn with the transaction's own producer id and epoch, and no InitProducerId, which would abort it. The
 * coordinator repeats its answer until the transactional id has a newer epoch. From then on it says PRODUCER_FENCED,
 * both for a transaction that timed out and for one that committed and was followed by another. The marker in the
 * partition's log tells those apart, so a refusal is followed by a search for that marker.
 */
public final class PreparedEnd {
    final PreparedState prepared;
    final boolean commit;

    /** The state to return to, or null if the transaction is this producer's open one. */
    final @Nullable TransactionState interruptedState;

    private final TransactionStateMachine machine;

    /** The coordinator's first refusal. */
    private @Nullable ErrorCode refusal;

    /** Where the search for the marker goes on. Null until it starts. */
    private @Nullable LogPosition searchFrom;

    private boolean isDone;
    private @Nullable TransactionFailure failure;

    PreparedEnd(
            TransactionStateMachine machine,
            PreparedState prepared,
            boolean commit,
            @Nullable TransactionState interruptedState) {
        this.machine = machine;
        this.prepared = prepared;
        this.commit = commit;
        this.interruptedState = interruptedState;
    }

    public boolean isFor(PreparedState other) {
        return prepared.equals(other);
    }

    public boolean isDone() {
        return isDone;
    }

    /** Once done, why the transaction did not end as asked, or null if it did. */
    public @Nullable TransactionFailure failure() {
        return failure;
    }

    TxnRequestHandler<?> nextRequest() {
        return searchFrom == null
                ? new EndPreparedHandler(machine, this, protocolToTry())
                : new MarkerSearchHandler(machine, this, searchFrom);
    }

    /**
     * Either protocol can end an open transaction, but only the one that ended it recognises a repeat. So where the
     * protocol was not stored we try the cluster's, and after a refusal of v2, v1.
     */
    private TransactionProtocol protocolToTry() {
        return refusal == null && machine.brokerSupportsV2()
                ? Objects.requireNonNullElse(prepared.protocol(), machine.offeredProtocol())
                : TransactionProtocol.V1;
    }

    EndTxnRequest request() {
        ProducerId producer = prepared.producer();
        return new EndTxnRequest(prepared.transactionalId(), producer.id(), producer.epoch(), commit);
    }

    /** @param next the id and epoch that EndTxn returns under v2 */
    void onAccepted(@Nullable ProducerId next) {
        isDone = true;
        machine.onPreparedEnded(this, next);
    }

    /** The transaction is no longer open under its epoch. */
    void onAlreadyEnded(ErrorCode error, TransactionProtocol tried) {
        refusal = refusal == null ? error : refusal;
        if (prepared.protocol() == null && tried == TransactionProtocol.V2) {
            return;
        }
        searchFrom = prepared.lastBatch();
        if (searchFrom == null) {
            onMarkerUnreadable("no record of it is known whose marker could be read");
        }
    }

    void continueSearchAt(LogPosition position) {
        searchFrom = position;
    }

    void onOutcome(boolean committed) {
        if (committed == commit) {
            finishRefused(null);
        } else if (commit) {
            finishRefused(problem(
                    Severity.LOST,
                    "The prepared transaction is lost: it outlived transaction.timeout.ms, a producer with its"
                            + " transactional.id called initTransactions first, or it was aborted"));
        } else {
            finishRefused(problem(Severity.ALREADY_COMMITTED, "Could not abort the prepared transaction"));
        }
    }

    void onMarkerUnreadable(String why) {
        if (refusal == ErrorCode.INVALID_TXN_STATE) {
            onOutcome(!commit); // The coordinator still knows this epoch, and has decided the opposite.
        } else if (commit) {
            finishRefused(problem(
                    Severity.MAYBE_LOST,
                    "The prepared transaction is lost, unless an earlier call committed it: the coordinator has"
                            + " forgotten it (" + refusal + "), and " + why));
        } else {
            finishRefused(null); // It is not open, and only a call to commit it could have committed it.
        }
    }

    /** The coordinator would not say what became of the transaction, or the producer has stopped. */
    void onFailed(TransactionFailure cause) {
        if (!isDone) {
            isDone = true;
            failure = cause.withNote("The prepared transaction may still be open; end it from another producer");
            machine.onPreparedEndFailed(this, cause);
        }
    }

    private void finishRefused(@Nullable TransactionFailure result) {
        isDone = true;
        failure = result;
        machine.onPreparedEndFailed(this, problem(Severity.FENCED, "The prepared transaction was ended elsewhere"));
    }

    private TransactionFailure problem(Severity severity, String what) {
        return new TransactionFailure(severity, what, refusal, null);
    }
}
