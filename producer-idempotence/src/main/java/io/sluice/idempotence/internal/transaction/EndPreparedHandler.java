package io.sluice.idempotence.internal.transaction;

import io.sluice.protocol.internal.message.transaction.EndTxnRequest;
import io.sluice.protocol.internal.message.transaction.EndTxnResponse;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;

/** Sends the EndTxn of a {@link PreparedEnd}. */
final class EndPreparedHandler extends TxnRequestHandler<EndTxnResponse> {
    private final PreparedEnd end;
    private final TransactionProtocol protocol;

    EndPreparedHandler(TransactionStateMachine machine, PreparedEnd end, TransactionProtocol protocol) {
        super(machine, ApiKey.END_TXN, (end.commit ? "commit" : "abort") + " the prepared transaction");
        this.end = end;
        this.protocol = protocol;
    }

    @Override
    public Recipient<?> recipient() {
        return Coordinator.ofTransaction(end.prepared.transactionalId());
    }

    @Override
    TransactionProtocol protocol() {
        return protocol;
    }

    @Override
    public EndTxnRequest startAttempt() {
        return end.request();
    }

    @Override
    public ErrorCode errorOf(EndTxnResponse response) {
        return response.errorCode();
    }

    @Override
    void onSuccess(EndTxnResponse response) {
        end.onAccepted(EndTxnHandler.nextProducerIn(response));
    }

    @Override
    public void onRefused(ErrorCode error) {
        switch (error) {
            case PRODUCER_FENCED, INVALID_PRODUCER_EPOCH, INVALID_PRODUCER_ID_MAPPING, INVALID_TXN_STATE ->
                end.onAlreadyEnded(error, protocol);
            default -> end.onFailed(refusal(error).asFatal());
        }
    }
}
