package io.sluice.broker.internal.message.group;

import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;

/** Deletes empty groups with their offsets. */
public record DeleteGroupsRequest(List<String> groupsNames) implements Request<DeleteGroupsResponse> {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.stringArray(groupsNames);
        out.taggedFields();
    }

    public static DeleteGroupsRequest readFrom(WireReader in, short version) {
        List<String> groupsNames = in.stringArray();
        in.skipTaggedFields();
        return new DeleteGroupsRequest(groupsNames);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.DELETE_GROUPS;
    }

    @Override
    public DeleteGroupsResponse readResponse(WireReader in, short version) {
        return DeleteGroupsResponse.readFrom(in, version);
    }
}
