package io.sluice.broker.internal.handler;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.message.group.DeleteGroupsRequest;
import io.sluice.broker.internal.message.group.DeleteGroupsResponse;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.function.Function;

/** Not modelled: authorization for groups. */
record DeleteGroupsHandler(DeleteGroupsRequest request, RequestContext context) implements ImmediateHandler {
    @Override
    public Response answer() {
        return outcomes(id -> Refusal.errorOf(() -> context.groupCoordinator(id).delete(id)));
    }

    @Override
    public Response refuse(ErrorCode error) {
        return outcomes(id -> error);
    }

    private Response outcomes(Function<String, ErrorCode> outcome) {
        return new DeleteGroupsResponse(
                context.throttleMillis(),
                request.groupsNames().stream()
                        .map(id -> new DeleteGroupsResponse.Result(id, outcome.apply(id)))
                        .toList());
    }
}
