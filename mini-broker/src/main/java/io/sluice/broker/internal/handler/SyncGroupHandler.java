package io.sluice.broker.internal.handler;

import io.sluice.broker.internal.group.MemberIdentity;
import io.sluice.broker.internal.message.group.SyncGroupRequest;
import io.sluice.broker.internal.message.group.SyncGroupResponse;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Not modelled: the offsets topic, to which Kafka writes an assignment before it answers. */
record SyncGroupHandler(SyncGroupRequest request, RequestContext context) implements Handler {
    @Override
    public void handle(Consumer<Response> reply) {
        Map<String, byte[]> assignments = new HashMap<>();
        request.assignments().forEach(share -> assignments.put(share.memberId(), share.assignment()));
        context.groupCoordinator(request.groupId())
                .ofMember(request.groupId())
                .sync(
                        new MemberIdentity(request.memberId(), request.groupInstanceId(), request.generationId()),
                        assignments,
                        (error, share) -> reply.accept(new SyncGroupResponse(context.throttleMillis(), error, share)));
    }

    @Override
    public Response refuse(ErrorCode error) {
        return new SyncGroupResponse(0, error, new byte[0]);
    }
}
