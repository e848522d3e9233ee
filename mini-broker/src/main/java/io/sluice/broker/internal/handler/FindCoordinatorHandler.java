package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_REQUEST;
import static io.sluice.protocol.internal.wire.ErrorCode.NONE;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.cluster.Node;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.transaction.FindCoordinatorRequest;
import io.sluice.protocol.internal.message.transaction.FindCoordinatorResponse;
import io.sluice.protocol.internal.wire.ErrorCode;

/** Not modelled: the internal topics, and so the wait while Kafka creates them. */
record FindCoordinatorHandler(FindCoordinatorRequest request, RequestContext context) implements ImmediateHandler {
    @Override
    public Response answer() {
        if (request.keyType() != FindCoordinatorRequest.GROUP
                && request.keyType() != FindCoordinatorRequest.TRANSACTION) {
            throw new Refusal(INVALID_REQUEST);
        }
        Node node = context.services().coordinators().of(request.key());
        return new FindCoordinatorResponse(context.throttleMillis(), NONE, null, node.id(), node.host(), node.port());
    }

    @Override
    public Response refuse(ErrorCode error) {
        return new FindCoordinatorResponse(0, error, null, -1, "", -1);
    }
}
