package io.sluice.broker.internal.message.group;

import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;

/** What the leader assigned to this member. */
@SuppressWarnings("ArrayRecordComponent") // Opaque bytes, passed on and never compared.
public record SyncGroupResponse(int throttleTimeMs, ErrorCode errorCode, byte[] assignment) implements Response {
    @Override
    public void writeTo(WireWriter out, short version) {
        if (version >= 1) out.int32(throttleTimeMs);
        out.errorCode(errorCode);
        out.bytes(assignment);
    }

    public static SyncGroupResponse readFrom(WireReader in, short version) {
        int throttleTimeMs = version >= 1 ? in.int32() : 0;
        ErrorCode errorCode = in.errorCode();
        byte[] assignment = in.bytes();
        return new SyncGroupResponse(throttleTimeMs, errorCode, assignment);
    }
}
