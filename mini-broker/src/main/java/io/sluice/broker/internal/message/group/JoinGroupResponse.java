package io.sluice.broker.internal.message.group;

import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The new generation. Only its leader is told the members. */
public record JoinGroupResponse(
        int throttleTimeMs,
        ErrorCode errorCode,
        int generationId,
        String protocolName,
        String leader,
        String memberId,
        List<Member> members)
        implements Response {
    @Override
    public void writeTo(WireWriter out, short version) {
        if (version >= 2) out.int32(throttleTimeMs);
        out.errorCode(errorCode);
        out.int32(generationId);
        out.string(protocolName);
        out.string(leader);
        out.string(memberId);
        out.array(members, version);
    }

    public static JoinGroupResponse readFrom(WireReader in, short version) {
        int throttleTimeMs = version >= 2 ? in.int32() : 0;
        ErrorCode errorCode = in.errorCode();
        int generationId = in.int32();
        String protocolName = in.string();
        String leader = in.string();
        String memberId = in.string();
        List<Member> members = in.array(Member::readFrom, version);
        return new JoinGroupResponse(throttleTimeMs, errorCode, generationId, protocolName, leader, memberId, members);
    }

    @SuppressWarnings("ArrayRecordComponent") // Opaque bytes, passed on and never compared.
    public record Member(String memberId, @Nullable String groupInstanceId, byte[] metadata) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.string(memberId);
            if (version >= 5) out.nullableString(groupInstanceId);
            out.bytes(metadata);
        }

        static Member readFrom(WireReader in, short version) {
            String memberId = in.string();
            String groupInstanceId = version >= 5 ? in.nullableString() : null;
            byte[] metadata = in.bytes();
            return new Member(memberId, groupInstanceId, metadata);
        }
    }
}
