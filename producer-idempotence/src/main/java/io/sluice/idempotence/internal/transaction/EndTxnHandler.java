package io.sluice.idempotence.internal.transaction;

import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.protocol.internal.message.transaction.EndTxnRequest;
import io.sluice.protocol.internal.message.transaction.EndTxnResponse;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;

/** Commits or aborts. Repeating it is safe under both protocols, as long as the outcome and the epoch stay the same. */
final class EndTxnHandler extends TxnRequestHandler<EndTxnResponse> {
    private final boolean commit;
    private boolean isFirstAttempt;

    EndTxnHandler(TransactionStateMachine machine, boolean commit) {
        super(machine, ApiKey.END_TXN, commit ? "commit" : "abort");
        this.commit = commit;
    }

    @Override
    public EndTxnRequest send() {
        isFirstAttempt = !transaction.mayHaveEnded;
        transaction.mayHaveEnded = true;
        return request();
    }

    private EndTxnRequest request() {
        ProducerId id = producerId();
        return new EndTxnRequest(machine.transactionalId, id.id(), id.epoch(), commit);
    }

    @Override
    public ErrorCode errorOf(EndTxnResponse response) {
        // If no attempt to add anything was confirmed, the coordinator may rightly say that there is nothing to abort.
        boolean mayBeEmpty = !commit && transaction.partitions.isEmpty() && transaction.groups.isEmpty();
        return mayBeEmpty
                        && machine.protocol() == TransactionProtocol.V1
                        && response.errorCode() == ErrorCode.INVALID_TXN_STATE
                ? ErrorCode.NONE
                : response.errorCode();
    }

    @Override
    void onSuccess(EndTxnResponse response) {
        machine.onEnded(
                request(),
                response.producerId() < 0 ? null : new ProducerId(response.producerId(), response.producerEpoch()));
    }

    @Override
    public void onUnanswered() {
        transaction.needsEpochBump = true;
    }

    @Override
    public void onRefused(ErrorCode error) {
        if (!commit && error == ErrorCode.PRODUCER_FENCED && transaction.previousEndTxn != null) {
            transaction.abortWasFenced = true;
            return;
        }
        if (isFirstAttempt && error != ErrorCode.UNKNOWN_SERVER_ERROR) {
            transaction.mayHaveEnded = false;
        }
        boolean mayAbortInstead = commit && !transaction.mayHaveEnded && error == ErrorCode.TRANSACTION_ABORTABLE;
        machine.fail(mayAbortInstead ? refusal(error) : refusal(error).asFatal());
    }
}
