package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;

/** The id and epoch to write into batches. */
public record InitProducerIdResponse(int throttleTimeMs, ErrorCode errorCode, long producerId, short producerEpoch)
        implements Response {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.int32(throttleTimeMs);
        out.errorCode(errorCode);
        out.int64(producerId);
        out.int16(producerEpoch);
        out.taggedFields();
    }

    public static InitProducerIdResponse readFrom(WireReader in, short version) {
        int throttleTimeMs = in.int32();
        ErrorCode errorCode = in.errorCode();
        long producerId = in.int64();
        short producerEpoch = in.int16();
        in.skipTaggedFields();
        return new InitProducerIdResponse(throttleTimeMs, errorCode, producerId, producerEpoch);
    }
}
