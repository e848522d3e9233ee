package io.sluice.broker.internal.message.group;

import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;

/** One broker's groups. */
public record ListGroupsResponse(int throttleTimeMs, ErrorCode errorCode, List<Group> groups) implements Response {
    @Override
    public void writeTo(WireWriter out, short version) {
        if (version >= 1) out.int32(throttleTimeMs);
        out.errorCode(errorCode);
        out.array(groups, version);
        out.taggedFields();
    }

    public static ListGroupsResponse readFrom(WireReader in, short version) {
        int throttleTimeMs = version >= 1 ? in.int32() : 0;
        ErrorCode errorCode = in.errorCode();
        List<Group> groups = in.array(Group::readFrom, version);
        in.skipTaggedFields();
        return new ListGroupsResponse(throttleTimeMs, errorCode, groups);
    }

    public record Group(String groupId, String protocolType, String groupState, String groupType) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.string(groupId);
            out.string(protocolType);
            if (version >= 4) out.string(groupState);
            if (version >= 5) out.string(groupType);
            out.taggedFields();
        }

        static Group readFrom(WireReader in, short version) {
            String groupId = in.string();
            String protocolType = in.string();
            String groupState = version >= 4 ? in.string() : "";
            String groupType = version >= 5 ? in.string() : "";
            in.skipTaggedFields();
            return new Group(groupId, protocolType, groupState, groupType);
        }
    }
}
