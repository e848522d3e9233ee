package io.sluice.protocol.internal.message.transaction;

import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import org.jspecify.annotations.Nullable;

/** The coordinator's address. */
public record FindCoordinatorResponse(
        int throttleTimeMs, ErrorCode errorCode, @Nullable String errorMessage, int nodeId, String host, int port)
        implements Response {
    @Override
    public void writeTo(WireWriter out, short version) {
        if (version >= 1) out.int32(throttleTimeMs);
        out.errorCode(errorCode);
        if (version >= 1) out.nullableString(errorMessage);
        out.int32(nodeId);
        out.string(host);
        out.int32(port);
        out.taggedFields();
    }

    public static FindCoordinatorResponse readFrom(WireReader in, short version) {
        int throttleTimeMs = version >= 1 ? in.int32() : 0;
        ErrorCode errorCode = in.errorCode();
        String errorMessage = version >= 1 ? in.nullableString() : null;
        int nodeId = in.int32();
        String host = in.string();
        int port = in.int32();
        in.skipTaggedFields();
        return new FindCoordinatorResponse(throttleTimeMs, errorCode, errorMessage, nodeId, host, port);
    }
}
