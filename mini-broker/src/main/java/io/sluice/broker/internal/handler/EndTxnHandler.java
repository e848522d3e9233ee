package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.wire.ErrorCode.NONE;

import io.sluice.broker.internal.transaction.ProducerIdentity;
import io.sluice.broker.internal.transaction.TransactionCoordinator;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.transaction.EndTxnRequest;
import io.sluice.protocol.internal.message.transaction.EndTxnResponse;
import io.sluice.protocol.internal.wire.ErrorCode;

/** Not modelled: the transaction log. A decision is durable as soon as it is made. */
record EndTxnHandler(EndTxnRequest request, RequestContext context) implements ImmediateHandler {
    @Override
    public Response answer() {
        String id = request.transactionalId();
        TransactionCoordinator coordinator = context.transactionCoordinator(id);
        ProducerIdentity producer = new ProducerIdentity(request.producerId(), request.producerEpoch());
        if (context.version() >= 5) {
            producer = coordinator.endRaisingEpoch(id, producer, request.committed());
        } else {
            coordinator.endKeepingEpoch(id, producer, request.committed());
        }
        return new EndTxnResponse(context.throttleMillis(), NONE, producer.id(), producer.epoch());
    }

    @Override
    public Response refuse(ErrorCode error) {
        return new EndTxnResponse(0, context.fencingAsKnownSince(2, error), -1, (short) -1);
    }
}
