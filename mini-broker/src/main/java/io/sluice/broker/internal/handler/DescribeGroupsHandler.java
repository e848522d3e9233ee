package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.message.MetadataResponse.OPERATIONS_OMITTED;
import static io.sluice.protocol.internal.wire.ErrorCode.GROUP_ID_NOT_FOUND;
import static io.sluice.protocol.internal.wire.ErrorCode.NONE;

import io.sluice.broker.internal.group.Group;
import io.sluice.broker.internal.group.JoinAttempt;
import io.sluice.broker.internal.group.Member;
import io.sluice.broker.internal.message.group.DescribeGroupsRequest;
import io.sluice.broker.internal.message.group.DescribeGroupsResponse;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.ArrayList;
import java.util.List;

/** Not modelled: authorized operations. */
record DescribeGroupsHandler(DescribeGroupsRequest request, RequestContext context) implements ImmediateHandler {
    @Override
    public Response answer() {
        List<String> ids = request.groups().stream().distinct().toList();
        return new DescribeGroupsResponse(
                context.throttleMillis(),
                RequestParts.answerEach(ids, this::describe, (id, refusal) -> dead(id, refusal.error())));
    }

    @Override
    public Response refuse(ErrorCode error) {
        return new DescribeGroupsResponse(
                0, request.groups().stream().map(id -> dead(id, error)).toList());
    }

    private DescribeGroupsResponse.Group describe(String id) {
        Group group = context.groupCoordinator(id).find(id);
        if (group == null) return dead(id, context.version() >= 6 ? GROUP_ID_NOT_FOUND : NONE);
        boolean stable = group.state() == Group.State.STABLE;
        List<DescribeGroupsResponse.Member> members = new ArrayList<>();
        for (Member member : group.members()) {
            JoinAttempt attempt = member.attempt();
            members.add(new DescribeGroupsResponse.Member(
                    member.id(),
                    attempt.instanceId(),
                    attempt.clientId(),
                    attempt.clientHost(),
                    stable ? member.subscription(group.protocol()) : new byte[0],
                    stable ? member.assignment() : new byte[0]));
        }
        String protocol = stable ? group.protocol() : "";
        return new DescribeGroupsResponse.Group(
                NONE, null, id, group.state().kafkaName(), group.protocolType(), protocol, members, OPERATIONS_OMITTED);
    }

    private static DescribeGroupsResponse.Group dead(String id, ErrorCode error) {
        return new DescribeGroupsResponse.Group(error, null, id, "Dead", "", "", List.of(), OPERATIONS_OMITTED);
    }
}
