package io.sluice.broker.internal.handler;

import io.sluice.protocol.internal.message.PushTelemetryRequest;
import io.sluice.protocol.internal.message.PushTelemetryResponse;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;

/** Not modelled: refusing a push that comes before its interval is over, or after the client's last. */
record PushTelemetryHandler(PushTelemetryRequest request, RequestContext context) implements ImmediateHandler {
    @Override
    public Response answer() {
        context.services().clientMetrics().accept(request);
        return new PushTelemetryResponse(context.throttleMillis(), ErrorCode.NONE);
    }

    @Override
    public Response refuse(ErrorCode error) {
        return new PushTelemetryResponse(0, error);
    }
}
