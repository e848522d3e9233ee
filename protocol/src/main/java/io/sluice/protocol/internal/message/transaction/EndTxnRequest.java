package io.sluice.protocol.internal.message.transaction;

import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;

/** Commits or aborts. Version 5 selects the second transaction protocol (KIP-890). */
public record EndTxnRequest(String transactionalId, long producerId, short producerEpoch, boolean committed)
        implements Request<EndTxnResponse> {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.string(transactionalId);
        out.int64(producerId);
        out.int16(producerEpoch);
        out.bool(committed);
        out.taggedFields();
    }

    public static EndTxnRequest readFrom(WireReader in, short version) {
        String transactionalId = in.string();
        long producerId = in.int64();
        short producerEpoch = in.int16();
        boolean committed = in.bool();
        in.skipTaggedFields();
        return new EndTxnRequest(transactionalId, producerId, producerEpoch, committed);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.END_TXN;
    }

    @Override
    public EndTxnResponse readResponse(WireReader in, short version) {
        return EndTxnResponse.readFrom(in, version);
    }
}
