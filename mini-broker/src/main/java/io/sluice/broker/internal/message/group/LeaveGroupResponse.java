package io.sluice.broker.internal.message.group;

import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Whether the members were removed. */
public record LeaveGroupResponse(int throttleTimeMs, ErrorCode errorCode, List<Member> members) implements Response {
    @Override
    public void writeTo(WireWriter out, short version) {
        if (version >= 1) out.int32(throttleTimeMs);
        out.errorCode(errorCode);
        if (version >= 3) out.array(members, version);
    }

    public static LeaveGroupResponse readFrom(WireReader in, short version) {
        int throttleTimeMs = version >= 1 ? in.int32() : 0;
        ErrorCode errorCode = in.errorCode();
        List<Member> members = version >= 3 ? in.array(Member::readFrom, version) : List.of();
        return new LeaveGroupResponse(throttleTimeMs, errorCode, members);
    }

    public record Member(String memberId, @Nullable String groupInstanceId, ErrorCode errorCode) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.string(memberId);
            out.nullableString(groupInstanceId);
            out.errorCode(errorCode);
        }

        static Member readFrom(WireReader in, short version) {
            String memberId = in.string();
            String groupInstanceId = in.nullableString();
            ErrorCode errorCode = in.errorCode();
            return new Member(memberId, groupInstanceId, errorCode);
        }
    }
}
