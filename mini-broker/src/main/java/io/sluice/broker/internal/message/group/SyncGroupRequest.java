package io.sluice.broker.internal.message.group;

import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Asks for a member's assignment. The leader's request carries everyone's. */
public record SyncGroupRequest(
        String groupId,
        int generationId,
        String memberId,
        @Nullable String groupInstanceId,
        List<Assignment> assignments)
        implements Request<SyncGroupResponse> {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.string(groupId);
        out.int32(generationId);
        out.string(memberId);
        if (version >= 3) out.nullableString(groupInstanceId);
        out.array(assignments, version);
    }

    public static SyncGroupRequest readFrom(WireReader in, short version) {
        String groupId = in.string();
        int generationId = in.int32();
        String memberId = in.string();
        String groupInstanceId = version >= 3 ? in.nullableString() : null;
        List<Assignment> assignments = in.array(Assignment::readFrom, version);
        return new SyncGroupRequest(groupId, generationId, memberId, groupInstanceId, assignments);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.SYNC_GROUP;
    }

    @Override
    public SyncGroupResponse readResponse(WireReader in, short version) {
        return SyncGroupResponse.readFrom(in, version);
    }

    @SuppressWarnings("ArrayRecordComponent") // Opaque bytes, passed on and never compared.
    public record Assignment(String memberId, byte[] assignment) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.string(memberId);
            out.bytes(assignment);
        }

        static Assignment readFrom(WireReader in, short version) {
            String memberId = in.string();
            byte[] assignment = in.bytes();
            return new Assignment(memberId, assignment);
        }
    }
}
