package io.sluice.broker.internal.message.group;

import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import org.jspecify.annotations.Nullable;

/** Keeps a member's session alive. */
public record HeartbeatRequest(
        String groupId,
        int generationId,
        String memberId,
        @Nullable String groupInstanceId) implements Request<HeartbeatResponse> {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.string(groupId);
        out.int32(generationId);
        out.string(memberId);
        if (version >= 3) out.nullableString(groupInstanceId);
    }

    public static HeartbeatRequest readFrom(WireReader in, short version) {
        String groupId = in.string();
        int generationId = in.int32();
        String memberId = in.string();
        String groupInstanceId = version >= 3 ? in.nullableString() : null;
        return new HeartbeatRequest(groupId, generationId, memberId, groupInstanceId);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.HEARTBEAT;
    }

    @Override
    public HeartbeatResponse readResponse(WireReader in, short version) {
        return HeartbeatResponse.readFrom(in, version);
    }
}
