package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_REQUEST;
import static io.sluice.protocol.internal.wire.ErrorCode.NONE;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.transaction.ProducerIdentity;
import io.sluice.protocol.internal.message.InitProducerIdRequest;
import io.sluice.protocol.internal.message.InitProducerIdResponse;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.time.Duration;

/** Not modelled: two-phase commit, and the wait while Kafka fetches a block of ids. */
record InitProducerIdHandler(InitProducerIdRequest request, RequestContext context) implements ImmediateHandler {
    @Override
    public Response answer() {
        if ((request.producerId() == -1) != (request.producerEpoch() == -1)) throw new Refusal(INVALID_REQUEST);
        String id = request.transactionalId();
        ProducerIdentity caller = new ProducerIdentity(request.producerId(), request.producerEpoch());
        ProducerIdentity producer = id == null
                ? context.services().transactions().newProducer()
                : context.transactionCoordinator(id)
                        .init(id, Duration.ofMillis(request.transactionTimeoutMs()), caller);
        return new InitProducerIdResponse(context.throttleMillis(), NONE, producer.id(), producer.epoch());
    }

    @Override
    public Response refuse(ErrorCode error) {
        return new InitProducerIdResponse(0, context.fencingAsKnownSince(4, error), -1, (short) -1);
    }
}
