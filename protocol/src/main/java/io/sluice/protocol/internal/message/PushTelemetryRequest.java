package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.UUID;

/** Carries a client's metrics, as OpenTelemetry's {@code MetricsData} (KIP-714). */
@SuppressWarnings("ArrayRecordComponent") // Opaque bytes, passed on and never compared.
public record PushTelemetryRequest(
        UUID clientInstanceId, int subscriptionId, boolean terminating, byte compressionType, byte[] metrics)
        implements Request<PushTelemetryResponse> {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.uuid(clientInstanceId);
        out.int32(subscriptionId);
        out.bool(terminating);
        out.int8(compressionType);
        out.bytes(metrics);
        out.taggedFields();
    }

    public static PushTelemetryRequest readFrom(WireReader in, short version) {
        UUID clientInstanceId = in.uuid();
        int subscriptionId = in.int32();
        boolean terminating = in.bool();
        byte compressionType = in.int8();
        byte[] metrics = in.bytes();
        in.skipTaggedFields();
        return new PushTelemetryRequest(clientInstanceId, subscriptionId, terminating, compressionType, metrics);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.PUSH_TELEMETRY;
    }

    @Override
    public PushTelemetryResponse readResponse(WireReader in, short version) {
        return PushTelemetryResponse.readFrom(in, version);
    }
}
