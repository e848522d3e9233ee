package io.sluice.broker.internal.message.group;

import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;

/** Asks for the state and members of groups. */
public record DescribeGroupsRequest(List<String> groups, boolean includeAuthorizedOperations)
        implements Request<DescribeGroupsResponse> {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.stringArray(groups);
        if (version >= 3) out.bool(includeAuthorizedOperations);
        out.taggedFields();
    }

    public static DescribeGroupsRequest readFrom(WireReader in, short version) {
        List<String> groups = in.stringArray();
        boolean includeAuthorizedOperations = version >= 3 && in.bool();
        in.skipTaggedFields();
        return new DescribeGroupsRequest(groups, includeAuthorizedOperations);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.DESCRIBE_GROUPS;
    }

    @Override
    public DescribeGroupsResponse readResponse(WireReader in, short version) {
        return DescribeGroupsResponse.readFrom(in, version);
    }
}
