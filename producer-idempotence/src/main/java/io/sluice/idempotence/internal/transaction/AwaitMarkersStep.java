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
final class AwaitMarkersStep extends Step<EndTxnResponse> {
    private final Transaction transaction;
    private final EndTxnRequest previousEnd;

    AwaitMarkersStep(TransactionMachine machine, Transaction transaction, EndTxnRequest previousEnd) {
        super(machine, ApiKey.END_TXN, "abort");
        this.transaction = transaction;
        this.previousEnd = previousEnd;
    }

    @Override
    public EndTxnRequest send() {
        return previousEnd;
    }

    @Override
    public ErrorCode errorOf(EndTxnResponse response) {
        return response.errorCode();
    }

    @Override
    void onDone(EndTxnResponse response) {
        transaction.previousEnd = null;
    }

    @Override
    public void onRefused(ErrorCode error) {
        transaction.previousEnd = null;
    }
}
