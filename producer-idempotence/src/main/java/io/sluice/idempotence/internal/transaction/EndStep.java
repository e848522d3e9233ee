package io.sluice.idempotence.internal.transaction;

import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.protocol.internal.message.transaction.EndTxnRequest;
import io.sluice.protocol.internal.message.transaction.EndTxnResponse;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;

/** Commits or aborts. Repeating it is safe under both protocols, as long as the outcome and the epoch stay the same. */
final class EndStep extends Step<EndTxnResponse> {
    private final Transaction transaction;
    private final boolean commit;
    private boolean isFirstAttempt;

    EndStep(TransactionMachine machine, Transaction transaction, boolean commit) {
        super(machine, ApiKey.END_TXN, commit ? "commit" : "abort");
        this.transaction = transaction;
        this.commit = commit;
    }

    @Override
    public EndTxnRequest send() {
        isFirstAttempt = !transaction.mayHaveEnded;
        transaction.mayHaveEnded = true;
        return request();
    }

    private EndTxnRequest request() {
        ProducerId id = identity.producerId();
        return new EndTxnRequest(identity.transactionalId, id.id(), id.epoch(), commit);
    }

    @Override
    public ErrorCode errorOf(EndTxnResponse response) {
        // If no attempt to add anything was confirmed, the coordinator may rightly say that there is nothing to end.
        boolean wroteNothing = identity.protocol() == Protocol.V1 && transaction.enrolment.isEmpty();
        return wroteNothing && response.errorCode() == ErrorCode.INVALID_TXN_STATE
                ? ErrorCode.NONE
                : response.errorCode();
    }

    @Override
    void onDone(EndTxnResponse response) {
        machine.onEnded(
                request(),
                response.producerId() < 0 ? null : new ProducerId(response.producerId(), response.producerEpoch()));
    }

    @Override
    public void onUnanswered() {
        transaction.spentItsEpoch = true;
    }

    @Override
    public void onRefused(ErrorCode error) {
        if (!commit && error == ErrorCode.PRODUCER_FENCED && transaction.previousEnd != null) {
            transaction.seemsFenced = true;
            return;
        }
        if (isFirstAttempt && error != ErrorCode.UNKNOWN_SERVER_ERROR) {
            transaction.mayHaveEnded = false;
        }
        boolean mayAbortInstead = commit && !transaction.mayHaveEnded && error == ErrorCode.TRANSACTION_ABORTABLE;
        machine.fail(mayAbortInstead ? refusal(error) : refusal(error).withNoWayBack());
    }
}
