package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;

/** Whether the broker took the metrics. */
public record PushTelemetryResponse(int throttleTimeMs, ErrorCode errorCode) implements Response {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.int32(throttleTimeMs);
        out.errorCode(errorCode);
        out.taggedFields();
    }

    public static PushTelemetryResponse readFrom(WireReader in, short version) {
        int throttleTimeMs = in.int32();
        ErrorCode errorCode = in.errorCode();
        in.skipTaggedFields();
        return new PushTelemetryResponse(throttleTimeMs, errorCode);
    }
}
