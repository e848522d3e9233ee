package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.wire.ErrorCode.NONE;

import io.sluice.broker.internal.group.MemberIdentity;
import io.sluice.broker.internal.message.group.HeartbeatRequest;
import io.sluice.broker.internal.message.group.HeartbeatResponse;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;

/** Not modelled: Kafka's habit of accepting every heartbeat while the coordinator loads. */
record HeartbeatHandler(HeartbeatRequest request, RequestContext context) implements ImmediateHandler {
    @Override
    public Response answer() {
        context.groupCoordinator(request.groupId())
                .ofMember(request.groupId())
                .heartbeat(new MemberIdentity(request.memberId(), request.groupInstanceId(), request.generationId()));
        return refuse(NONE);
    }

    @Override
    public Response refuse(ErrorCode error) {
        return new HeartbeatResponse(context.throttleMillis(), error);
    }
}
