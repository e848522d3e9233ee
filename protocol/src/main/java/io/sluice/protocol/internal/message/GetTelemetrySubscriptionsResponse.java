package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;
import java.util.UUID;

/** The prefixes of the metrics to push, which may be none, and how to push them. */
public record GetTelemetrySubscriptionsResponse(
        int throttleTimeMs,
        ErrorCode errorCode,
        UUID clientInstanceId,
        int subscriptionId,
        List<Byte> acceptedCompressionTypes,
        int pushIntervalMs,
        int telemetryMaxBytes,
        boolean deltaTemporality,
        List<String> requestedMetrics)
        implements Response {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.int32(throttleTimeMs);
        out.errorCode(errorCode);
        out.uuid(clientInstanceId);
        out.int32(subscriptionId);
        out.array(
                acceptedCompressionTypes.stream()
                        .<Struct>map(type -> (element, ignored) -> element.int8(type))
                        .toList(),
                version);
        out.int32(pushIntervalMs);
        out.int32(telemetryMaxBytes);
        out.bool(deltaTemporality);
        out.stringArray(requestedMetrics);
        out.taggedFields();
    }

    public static GetTelemetrySubscriptionsResponse readFrom(WireReader in, short version) {
        int throttleTimeMs = in.int32();
        ErrorCode errorCode = in.errorCode();
        UUID clientInstanceId = in.uuid();
        int subscriptionId = in.int32();
        List<Byte> acceptedCompressionTypes = in.array((element, ignored) -> element.int8(), version);
        int pushIntervalMs = in.int32();
        int telemetryMaxBytes = in.int32();
        boolean deltaTemporality = in.bool();
        List<String> requestedMetrics = in.stringArray();
        in.skipTaggedFields();
        return new GetTelemetrySubscriptionsResponse(
                throttleTimeMs,
                errorCode,
                clientInstanceId,
                subscriptionId,
                acceptedCompressionTypes,
                pushIntervalMs,
                telemetryMaxBytes,
                deltaTemporality,
                requestedMetrics);
    }
}
