package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_GROUP_ID;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_SESSION_TIMEOUT;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.group.Admission;
import io.sluice.broker.internal.group.Application;
import io.sluice.broker.internal.group.Group;
import io.sluice.broker.internal.group.Groups;
import io.sluice.broker.internal.message.group.JoinGroupRequest;
import io.sluice.broker.internal.message.group.JoinGroupResponse;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Not modelled: the consumer protocol of KIP-848, Kafka's three-second wait before a new group's first rebalance, and
 * its six-second floor under the session timeout.
 */
record JoinGroupHandler(JoinGroupRequest request, Call call) implements Handler {
    private static final int MAX_SESSION_MILLIS = 30 * 60 * 1000;

    @Override
    public void handle(Consumer<Response> reply) {
        String groupId = request.groupId();
        if (groupId.isEmpty()) throw new Refusal(INVALID_GROUP_ID);
        if (request.sessionTimeoutMs() <= 0 || request.sessionTimeoutMs() > MAX_SESSION_MILLIS) {
            throw new Refusal(INVALID_SESSION_TIMEOUT);
        }
        Groups groups = call.groupCoordinator(groupId);
        Group group = request.memberId().isEmpty() ? groups.findOrCreate(groupId) : groups.ofMember(groupId);
        group.join(application(), admission -> reply.accept(response(admission)));
    }

    @Override
    public Response refuse(ErrorCode error) {
        return response(Admission.refused(error, request.memberId()));
    }

    private Application application() {
        Map<String, byte[]> protocols = new LinkedHashMap<>();
        request.protocols().forEach(protocol -> protocols.put(protocol.name(), protocol.metadata()));
        return new Application(
                request.memberId(),
                request.groupInstanceId(),
                Objects.requireNonNullElse(call.header().clientId(), ""),
                call.clientHost(),
                Duration.ofMillis(request.sessionTimeoutMs()),
                Duration.ofMillis(call.version() == 0 ? request.sessionTimeoutMs() : request.rebalanceTimeoutMs()),
                request.protocolType(),
                protocols,
                call.version() >= 4);
    }

    private Response response(Admission admission) {
        List<JoinGroupResponse.Member> members = admission.members().stream()
                .map(member -> new JoinGroupResponse.Member(
                        member.id(), member.application().instanceId(), member.subscription(admission.protocol())))
                .toList();
        return new JoinGroupResponse(
                call.throttleMillis(),
                admission.error(),
                admission.generation(),
                admission.protocol(),
                admission.leaderId(),
                admission.memberId(),
                members);
    }
}
