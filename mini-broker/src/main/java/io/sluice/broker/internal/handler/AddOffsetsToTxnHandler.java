package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.wire.ErrorCode.NONE;

import io.sluice.broker.internal.transaction.ProducerIdentity;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.transaction.AddOffsetsToTxnRequest;
import io.sluice.protocol.internal.message.transaction.AddOffsetsToTxnResponse;
import io.sluice.protocol.internal.wire.ErrorCode;

/** Not modelled: the offsets topic. The group itself joins the transaction. */
record AddOffsetsToTxnHandler(AddOffsetsToTxnRequest request, RequestContext context) implements ImmediateHandler {
    @Override
    public Response answer() {
        String id = request.transactionalId();
        ProducerIdentity producer = new ProducerIdentity(request.producerId(), request.producerEpoch());
        context.transactionCoordinator(id).addGroup(id, producer, request.groupId());
        return refuse(NONE);
    }

    @Override
    public Response refuse(ErrorCode error) {
        return new AddOffsetsToTxnResponse(context.throttleMillis(), context.fencingAsKnownSince(2, error));
    }
}
