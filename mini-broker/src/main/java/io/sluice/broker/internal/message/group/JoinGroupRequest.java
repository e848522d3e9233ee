package io.sluice.broker.internal.message.group;

import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Enters a rebalance. A new member has an empty id. */
public record JoinGroupRequest(
        String groupId,
        int sessionTimeoutMs,
        int rebalanceTimeoutMs,
        String memberId,
        @Nullable String groupInstanceId,
        String protocolType,
        List<Protocol> protocols)
        implements Request<JoinGroupResponse> {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.string(groupId);
        out.int32(sessionTimeoutMs);
        if (version >= 1) out.int32(rebalanceTimeoutMs);
        out.string(memberId);
        if (version >= 5) out.nullableString(groupInstanceId);
        out.string(protocolType);
        out.array(protocols, version);
    }

    public static JoinGroupRequest readFrom(WireReader in, short version) {
        String groupId = in.string();
        int sessionTimeoutMs = in.int32();
        int rebalanceTimeoutMs = version >= 1 ? in.int32() : -1;
        String memberId = in.string();
        String groupInstanceId = version >= 5 ? in.nullableString() : null;
        String protocolType = in.string();
        List<Protocol> protocols = in.array(Protocol::readFrom, version);
        return new JoinGroupRequest(
                groupId, sessionTimeoutMs, rebalanceTimeoutMs, memberId, groupInstanceId, protocolType, protocols);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.JOIN_GROUP;
    }

    @Override
    public JoinGroupResponse readResponse(WireReader in, short version) {
        return JoinGroupResponse.readFrom(in, version);
    }

    @SuppressWarnings("ArrayRecordComponent") // Opaque bytes, passed on and never compared.
    public record Protocol(String name, byte[] metadata) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.string(name);
            out.bytes(metadata);
        }

        static Protocol readFrom(WireReader in, short version) {
            String name = in.string();
            byte[] metadata = in.bytes();
            return new Protocol(name, metadata);
        }
    }
}
