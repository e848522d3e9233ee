package io.sluice.broker.internal.message.group;

import io.sluice.protocol.internal.message.MetadataResponse;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The groups. Before version 6 an unknown one is reported as dead, with no error. */
public record DescribeGroupsResponse(int throttleTimeMs, List<Group> groups) implements Response {
    @Override
    public void writeTo(WireWriter out, short version) {
        if (version >= 1) out.int32(throttleTimeMs);
        out.array(groups, version);
        out.taggedFields();
    }

    public static DescribeGroupsResponse readFrom(WireReader in, short version) {
        int throttleTimeMs = version >= 1 ? in.int32() : 0;
        List<Group> groups = in.array(Group::readFrom, version);
        in.skipTaggedFields();
        return new DescribeGroupsResponse(throttleTimeMs, groups);
    }

    public record Group(
            ErrorCode errorCode,
            @Nullable String errorMessage,
            String groupId,
            String groupState,
            String protocolType,
            String protocolData,
            List<Member> members,
            int authorizedOperations)
            implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.errorCode(errorCode);
            if (version >= 6) out.nullableString(errorMessage);
            out.string(groupId);
            out.string(groupState);
            out.string(protocolType);
            out.string(protocolData);
            out.array(members, version);
            if (version >= 3) out.int32(authorizedOperations);
            out.taggedFields();
        }

        static Group readFrom(WireReader in, short version) {
            ErrorCode errorCode = in.errorCode();
            String errorMessage = version >= 6 ? in.nullableString() : null;
            String groupId = in.string();
            String groupState = in.string();
            String protocolType = in.string();
            String protocolData = in.string();
            List<Member> members = in.array(Member::readFrom, version);
            int authorizedOperations = version >= 3 ? in.int32() : MetadataResponse.OPERATIONS_OMITTED;
            in.skipTaggedFields();
            return new Group(
                    errorCode,
                    errorMessage,
                    groupId,
                    groupState,
                    protocolType,
                    protocolData,
                    members,
                    authorizedOperations);
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // Opaque bytes, passed on and never compared.
    public record Member(
            String memberId,
            @Nullable String groupInstanceId,
            String clientId,
            String clientHost,
            byte[] memberMetadata,
            byte[] memberAssignment)
            implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.string(memberId);
            if (version >= 4) out.nullableString(groupInstanceId);
            out.string(clientId);
            out.string(clientHost);
            out.bytes(memberMetadata);
            out.bytes(memberAssignment);
            out.taggedFields();
        }

        static Member readFrom(WireReader in, short version) {
            String memberId = in.string();
            String groupInstanceId = version >= 4 ? in.nullableString() : null;
            String clientId = in.string();
            String clientHost = in.string();
            byte[] memberMetadata = in.bytes();
            byte[] memberAssignment = in.bytes();
            in.skipTaggedFields();
            return new Member(memberId, groupInstanceId, clientId, clientHost, memberMetadata, memberAssignment);
        }
    }
}
