package io.sluice.broker.internal.message.group;

import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;

/** Asks a broker for the groups that it coordinates. An empty filter admits all. */
public record ListGroupsRequest(List<String> statesFilter, List<String> typesFilter)
        implements Request<ListGroupsResponse> {
    @Override
    public void writeTo(WireWriter out, short version) {
        if (version >= 4) out.stringArray(statesFilter);
        if (version >= 5) out.stringArray(typesFilter);
        out.taggedFields();
    }

    public static ListGroupsRequest readFrom(WireReader in, short version) {
        List<String> statesFilter = version >= 4 ? in.stringArray() : List.of();
        List<String> typesFilter = version >= 5 ? in.stringArray() : List.of();
        in.skipTaggedFields();
        return new ListGroupsRequest(statesFilter, typesFilter);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.LIST_GROUPS;
    }

    @Override
    public ListGroupsResponse readResponse(WireReader in, short version) {
        return ListGroupsResponse.readFrom(in, version);
    }
}
