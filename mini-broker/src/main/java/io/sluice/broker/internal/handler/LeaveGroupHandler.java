package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.wire.ErrorCode.NONE;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.group.Group;
import io.sluice.broker.internal.message.group.LeaveGroupRequest;
import io.sluice.broker.internal.message.group.LeaveGroupResponse;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.ArrayList;
import java.util.List;

/** Not modelled: the reason for leaving, which Kafka only logs. */
record LeaveGroupHandler(LeaveGroupRequest request, RequestContext context) implements ImmediateHandler {
    @Override
    public Response answer() {
        Group group = context.groupCoordinator(request.groupId()).ofMember(request.groupId());
        if (context.version() < 3) group.leave(request.memberId(), null);
        List<LeaveGroupResponse.Member> outcomes = new ArrayList<>();
        for (LeaveGroupRequest.Member member : request.members()) {
            ErrorCode error = Refusal.errorOf(() -> group.leave(member.memberId(), member.groupInstanceId()));
            outcomes.add(new LeaveGroupResponse.Member(member.memberId(), member.groupInstanceId(), error));
        }
        return new LeaveGroupResponse(context.throttleMillis(), NONE, outcomes);
    }

    @Override
    public Response refuse(ErrorCode error) {
        return new LeaveGroupResponse(0, error, List.of());
    }
}
