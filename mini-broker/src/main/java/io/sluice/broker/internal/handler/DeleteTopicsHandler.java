package io.sluice.broker.internal.handler;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.message.admin.DeleteTopicsRequest;
import io.sluice.broker.internal.message.admin.DeleteTopicsResponse;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.function.Function;

/** Not modelled: deleting by topic id. */
record DeleteTopicsHandler(DeleteTopicsRequest request, RequestContext context) implements ImmediateHandler {
    @Override
    public Response answer() {
        return outcomes(name -> Refusal.errorOf(() -> context.cluster().topics().delete(context.topic(name))));
    }

    @Override
    public Response refuse(ErrorCode error) {
        return outcomes(name -> error);
    }

    private Response outcomes(Function<String, ErrorCode> outcome) {
        return new DeleteTopicsResponse(
                context.throttleMillis(),
                request.topicNames().stream()
                        .map(name -> new DeleteTopicsResponse.Result(name, outcome.apply(name), null))
                        .toList());
    }
}
