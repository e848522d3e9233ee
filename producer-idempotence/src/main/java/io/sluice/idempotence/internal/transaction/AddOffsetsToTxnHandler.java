package io.sluice.idempotence.internal.transaction;

import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.protocol.internal.message.transaction.AddOffsetsToTxnRequest;
import io.sluice.protocol.internal.message.transaction.AddOffsetsToTxnResponse;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;

/** Under v1, tells the coordinator that a group's offsets will need a marker too. */
final class AddOffsetsToTxnHandler extends TxnRequestHandler<AddOffsetsToTxnResponse> {
    private final String groupId;

    AddOffsetsToTxnHandler(TransactionStateMachine machine, String groupId) {
        super(machine, ApiKey.ADD_OFFSETS_TO_TXN, "add group " + groupId + " to the transaction");
        this.groupId = groupId;
    }

    @Override
    public AddOffsetsToTxnRequest startAttempt() {
        transaction.mayHaveStarted = true;
        ProducerId id = producerId();
        return new AddOffsetsToTxnRequest(machine.transactionalId, id.id(), id.epoch(), groupId);
    }

    @Override
    public ErrorCode errorOf(AddOffsetsToTxnResponse response) {
        return response.errorCode();
    }

    @Override
    void onSuccess(AddOffsetsToTxnResponse response) {
        transaction.groups.add(groupId);
        machine.onConfirmedOpen();
    }
}
