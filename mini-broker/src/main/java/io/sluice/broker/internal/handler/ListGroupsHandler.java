package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.wire.ErrorCode.NONE;

import io.sluice.broker.internal.message.group.ListGroupsRequest;
import io.sluice.broker.internal.message.group.ListGroupsResponse;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.ArrayList;
import java.util.List;

/** Not modelled: groups of any type but classic. */
record ListGroupsHandler(ListGroupsRequest request, RequestContext context) implements ImmediateHandler {
    private static final String TYPE = "classic";

    @Override
    public Response answer() {
        List<ListGroupsResponse.Group> listed = new ArrayList<>();
        context.services().groups().all().forEach((id, group) -> {
            String state = group.state().kafkaName();
            boolean here = context.services().coordinators().of(id) == context.node();
            if (here && passes(request.statesFilter(), state) && passes(request.typesFilter(), TYPE)) {
                listed.add(new ListGroupsResponse.Group(id, group.protocolType(), state, TYPE));
            }
        });
        return new ListGroupsResponse(context.throttleMillis(), NONE, listed);
    }

    @Override
    public Response refuse(ErrorCode error) {
        return new ListGroupsResponse(0, error, List.of());
    }

    private static boolean passes(List<String> filter, String value) {
        return filter.isEmpty() || filter.stream().anyMatch(value::equalsIgnoreCase);
    }
}
