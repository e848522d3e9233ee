package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import org.jspecify.annotations.Nullable;

/** Asks for a producer id or, given the current id and epoch, for the next epoch (KIP-360). */
public record InitProducerIdRequest(
        @Nullable String transactionalId, int transactionTimeoutMs, long producerId, short producerEpoch)
        implements Request<InitProducerIdResponse> {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.nullableString(transactionalId);
        out.int32(transactionTimeoutMs);
        if (version >= 3) out.int64(producerId);
        if (version >= 3) out.int16(producerEpoch);
        out.taggedFields();
    }

    public static InitProducerIdRequest readFrom(WireReader in, short version) {
        String transactionalId = in.nullableString();
        int transactionTimeoutMs = in.int32();
        long producerId = version >= 3 ? in.int64() : -1;
        short producerEpoch = version >= 3 ? in.int16() : -1;
        in.skipTaggedFields();
        return new InitProducerIdRequest(transactionalId, transactionTimeoutMs, producerId, producerEpoch);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.INIT_PRODUCER_ID;
    }

    @Override
    public InitProducerIdResponse readResponse(WireReader in, short version) {
        return InitProducerIdResponse.readFrom(in, version);
    }
}
