package io.sluice.broker.internal.message.group;

import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;

/** Tells a member, by its error, when to join again. */
public record HeartbeatResponse(int throttleTimeMs, ErrorCode errorCode) implements Response {
    @Override
    public void writeTo(WireWriter out, short version) {
        if (version >= 1) out.int32(throttleTimeMs);
        out.errorCode(errorCode);
    }

    public static HeartbeatResponse readFrom(WireReader in, short version) {
        int throttleTimeMs = version >= 1 ? in.int32() : 0;
        ErrorCode errorCode = in.errorCode();
        return new HeartbeatResponse(throttleTimeMs, errorCode);
    }
}
