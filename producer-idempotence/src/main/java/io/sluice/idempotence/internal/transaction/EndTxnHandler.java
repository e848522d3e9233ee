package io.sluice.idempotence.internal.transaction;

import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.protocol.internal.message.transaction.EndTxnRequest;
import io.sluice.protocol.internal.message.transaction.EndTxnResponse;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import org.jspecify.annotations.Nullable;

/** Commits or aborts. Repeating it is safe under both protocols, as long as the outcome and the epoch stay the same. */
final class EndTxnHandler extends TxnRequestHandler<EndTxnResponse> {
    private final boolean commit;
    private boolean isFirstAttempt;

    EndTxnHandler(TransactionStateMachine machine, boolean commit) {
        super(machine, ApiKey.END_TXN, commit ? "commit" : "abort");
        this.commit = commit;
    }

    @Override
    public EndTxnRequest startAttempt() {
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
        return !commit && hasNothingToAbort(response.errorCode()) ? ErrorCode.NONE : response.errorCode();
    }

    private boolean hasNothingToAbort(ErrorCode error) {
        return switch (error) {
            // No request to add anything was confirmed, so the coordinator may never have heard of this transaction.
            case INVALID_TXN_STATE ->
                machine.protocol() == TransactionProtocol.V1
                        && transaction.partitions.isEmpty()
                        && transaction.groups.isEmpty();
            // An id expires only while it has no open transaction. Renewing it unchecked could fence a new owner.
            case INVALID_PRODUCER_ID_MAPPING -> machine.renewsExpiredId && machine.brokerChecksEpoch();
            default -> false;
        };
    }

    @Override
    void onSuccess(EndTxnResponse response) {
        transaction.needsEpochBump |= response.errorCode() == ErrorCode.INVALID_PRODUCER_ID_MAPPING;
        machine.onEnded(request(), nextProducerIn(response));
    }

    /** The id and epoch for the next transaction, which only v2 returns. */
    static @Nullable ProducerId nextProducerIn(EndTxnResponse response) {
        boolean hasNext = response.errorCode() == ErrorCode.NONE && response.producerId() >= 0;
        return hasNext ? new ProducerId(response.producerId(), response.producerEpoch()) : null;
    }

    @Override
    public void onUnanswered() {
        transaction.prefersEpochBump = true;
    }

    @Override
    public void onRefused(ErrorCode error) {
        if (!commit && error == ErrorCode.PRODUCER_FENCED && transaction.previousEndTxn != null) {
            transaction.abortWasFenced = true;
            return;
        }
        // Whoever holds a prepared transaction's token may have committed it, so a refusal proves nothing there.
        if (isFirstAttempt && error != ErrorCode.UNKNOWN_SERVER_ERROR && transaction.prepared == null) {
            transaction.mayHaveEnded = false;
        }
        boolean mayAbortInstead = commit
                && !transaction.mayHaveEnded
                && (error == ErrorCode.TRANSACTION_ABORTABLE || error == ErrorCode.INVALID_PRODUCER_ID_MAPPING);
        machine.fail(mayAbortInstead ? refusal(error) : refusal(error).asFatal());
    }
}
