package io.sluice.idempotence.internal.transaction;

import io.sluice.protocol.internal.message.transaction.EndTxnRequest;
import io.sluice.protocol.internal.message.transaction.EndTxnResponse;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;

/**
 * Under v2, a coordinator that is still writing one transaction's markers answers the abort of the next, which it has
 * not heard of, with PRODUCER_FENCED. Repeating the earlier EndTxn changes nothing, and is answered with
 * CONCURRENT_TRANSACTIONS until those markers are written. After that, the answer to the abort can be believed.
 */
final class PreviousEndTxnHandler extends TxnRequestHandler<EndTxnResponse> {
    private final EndTxnRequest previousEndTxn;

    PreviousEndTxnHandler(TransactionStateMachine machine, EndTxnRequest previousEndTxn) {
        super(machine, ApiKey.END_TXN, "abort");
        this.previousEndTxn = previousEndTxn;
    }

    @Override
    public EndTxnRequest startAttempt() {
        return previousEndTxn;
    }

    @Override
    public ErrorCode errorOf(EndTxnResponse response) {
        return response.errorCode();
    }

    @Override
    void onSuccess(EndTxnResponse response) {
        transaction.previousEndTxn = null;
    }

    @Override
    public void onRefused(ErrorCode error) {
        transaction.previousEndTxn = null;
    }
}
