package io.sluice.protocol.internal.message.transaction;

import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;

/** Whether the group was added. */
public record AddOffsetsToTxnResponse(int throttleTimeMs, ErrorCode errorCode) implements Response {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.int32(throttleTimeMs);
        out.errorCode(errorCode);
        out.taggedFields();
    }

    public static AddOffsetsToTxnResponse readFrom(WireReader in, short version) {
        int throttleTimeMs = in.int32();
        ErrorCode errorCode = in.errorCode();
        in.skipTaggedFields();
        return new AddOffsetsToTxnResponse(throttleTimeMs, errorCode);
    }
}
