package io.sluice.protocol.internal.message.transaction;

import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;

/** Asks any broker which one coordinates a group or a transactional id. */
public record FindCoordinatorRequest(String key, byte keyType) implements Request<FindCoordinatorResponse> {
    public static final byte GROUP = 0;
    public static final byte TRANSACTION = 1;

    @Override
    public void writeTo(WireWriter out, short version) {
        out.string(key);
        if (version >= 1) out.int8(keyType);
        out.taggedFields();
    }

    public static FindCoordinatorRequest readFrom(WireReader in, short version) {
        String key = in.string();
        byte keyType = version >= 1 ? in.int8() : GROUP;
        in.skipTaggedFields();
        return new FindCoordinatorRequest(key, keyType);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.FIND_COORDINATOR;
    }

    @Override
    public FindCoordinatorResponse readResponse(WireReader in, short version) {
        return FindCoordinatorResponse.readFrom(in, version);
    }
}
