package io.sluice.broker.internal.handler;

import io.sluice.protocol.internal.message.GetTelemetrySubscriptionsRequest;
import io.sluice.protocol.internal.message.GetTelemetrySubscriptionsResponse;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.List;

/** Not modelled: subscriptions that match only some clients. */
record GetTelemetrySubscriptionsHandler(GetTelemetrySubscriptionsRequest request, RequestContext context)
        implements ImmediateHandler {
    @Override
    public Response answer() {
        return context.services().clientMetrics().subscriptionFor(request.clientInstanceId(), context.throttleMillis());
    }

    @Override
    public Response refuse(ErrorCode error) {
        return new GetTelemetrySubscriptionsResponse(
                0, error, GetTelemetrySubscriptionsRequest.NO_INSTANCE_ID, 0, List.of(), 0, 0, false, List.of());
    }
}
