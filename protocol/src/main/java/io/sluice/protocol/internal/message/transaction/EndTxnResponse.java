package io.sluice.protocol.internal.message.transaction;

import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;

/** The decision is durable. From version 5, the id and epoch for the next transaction. */
public record EndTxnResponse(int throttleTimeMs, ErrorCode errorCode, long producerId, short producerEpoch)
        implements Response {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.int32(throttleTimeMs);
        out.errorCode(errorCode);
        if (version >= 5) out.int64(producerId);
        if (version >= 5) out.int16(producerEpoch);
        out.taggedFields();
    }

    public static EndTxnResponse readFrom(WireReader in, short version) {
        int throttleTimeMs = in.int32();
        ErrorCode errorCode = in.errorCode();
        long producerId = version >= 5 ? in.int64() : -1;
        short producerEpoch = version >= 5 ? in.int16() : -1;
        in.skipTaggedFields();
        return new EndTxnResponse(throttleTimeMs, errorCode, producerId, producerEpoch);
    }
}
