package io.sluice.protocol.internal.message.transaction;

import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;

/** Adds a group's offsets to the open transaction. */
public record AddOffsetsToTxnRequest(String transactionalId, long producerId, short producerEpoch, String groupId)
        implements Request<AddOffsetsToTxnResponse> {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.string(transactionalId);
        out.int64(producerId);
        out.int16(producerEpoch);
        out.string(groupId);
        out.taggedFields();
    }

    public static AddOffsetsToTxnRequest readFrom(WireReader in, short version) {
        String transactionalId = in.string();
        long producerId = in.int64();
        short producerEpoch = in.int16();
        String groupId = in.string();
        in.skipTaggedFields();
        return new AddOffsetsToTxnRequest(transactionalId, producerId, producerEpoch, groupId);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.ADD_OFFSETS_TO_TXN;
    }

    @Override
    public AddOffsetsToTxnResponse readResponse(WireReader in, short version) {
        return AddOffsetsToTxnResponse.readFrom(in, version);
    }
}
