package io.sluice.idempotence.internal.transaction;

import io.sluice.protocol.internal.message.transaction.EndTxnRequest;
import io.sluice.protocol.internal.message.transaction.EndTxnResponse;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;

/**
 * Under v1, repeats a prepared transaction's EndTxn before the next transaction asks for a new epoch. The producer may
 * have been idle and fenced since, and a coordinator aborts the open transaction on any InitProducerId, even one that
 * names an old epoch. That would cost the newer instance a transaction that it may have prepared.
 */
final class CheckEpochHandler extends TxnRequestHandler<EndTxnResponse> {
    private final EndTxnRequest lastEnd;

    CheckEpochHandler(TransactionStateMachine machine, EndTxnRequest lastEnd) {
        super(machine, ApiKey.END_TXN, "get a producer epoch");
        this.lastEnd = lastEnd;
    }

    @Override
    TransactionProtocol protocol() {
        return TransactionProtocol.V1;
    }

    @Override
    public EndTxnRequest startAttempt() {
        return lastEnd;
    }

    @Override
    public ErrorCode errorOf(EndTxnResponse response) {
        boolean mayRenew = response.errorCode() == ErrorCode.INVALID_PRODUCER_ID_MAPPING
                && machine.renewsExpiredId
                && machine.brokerChecksEpoch();
        return mayRenew ? ErrorCode.NONE : response.errorCode();
    }

    @Override
    void onSuccess(EndTxnResponse response) {
        machine.onEpochChecked();
    }

    @Override
    public void onRefused(ErrorCode error) {
        machine.fail(refusal(error).asFatal());
    }
}
