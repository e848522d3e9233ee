package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.UUID;

/** Asks which metrics the cluster wants of this client (KIP-714). */
public record GetTelemetrySubscriptionsRequest(UUID clientInstanceId)
        implements Request<GetTelemetrySubscriptionsResponse> {
    /** Asks the broker to assign an id. */
    public static final UUID NO_INSTANCE_ID = new UUID(0, 0);

    @Override
    public void writeTo(WireWriter out, short version) {
        out.uuid(clientInstanceId);
        out.taggedFields();
    }

    public static GetTelemetrySubscriptionsRequest readFrom(WireReader in, short version) {
        UUID clientInstanceId = in.uuid();
        in.skipTaggedFields();
        return new GetTelemetrySubscriptionsRequest(clientInstanceId);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.GET_TELEMETRY_SUBSCRIPTIONS;
    }

    @Override
    public GetTelemetrySubscriptionsResponse readResponse(WireReader in, short version) {
        return GetTelemetrySubscriptionsResponse.readFrom(in, version);
    }
}
