package io.sluice.broker.internal.message.group;

import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Removes one member or, from version 3, a list of them. */
public record LeaveGroupRequest(String groupId, String memberId, List<Member> members)
        implements Request<LeaveGroupResponse> {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.string(groupId);
        if (version <= 2) out.string(memberId);
        if (version >= 3) out.array(members, version);
    }

    public static LeaveGroupRequest readFrom(WireReader in, short version) {
        String groupId = in.string();
        String memberId = version <= 2 ? in.string() : "";
        List<Member> members = version >= 3 ? in.array(Member::readFrom, version) : List.of();
        return new LeaveGroupRequest(groupId, memberId, members);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.LEAVE_GROUP;
    }

    @Override
    public LeaveGroupResponse readResponse(WireReader in, short version) {
        return LeaveGroupResponse.readFrom(in, version);
    }

    public record Member(String memberId, @Nullable String groupInstanceId) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.string(memberId);
            out.nullableString(groupInstanceId);
        }

        static Member readFrom(WireReader in, short version) {
            String memberId = in.string();
            String groupInstanceId = in.nullableString();
            return new Member(memberId, groupInstanceId);
        }
    }
}
