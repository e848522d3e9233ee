package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_GROUP_ID;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_SESSION_TIMEOUT;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.group.Group;
import io.sluice.broker.internal.group.Groups;
import io.sluice.broker.internal.group.JoinAttempt;
import io.sluice.broker.internal.group.JoinResult;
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
record JoinGroupHandler(JoinGroupRequest request, RequestContext context) implements Handler {
    private static final int MAX_SESSION_MILLIS = 30 * 60 * 1000;

    @Override
    public void handle(Consumer<Response> reply) {
        String groupId = request.groupId();
        if (groupId.isEmpty()) throw new Refusal(INVALID_GROUP_ID);
        if (request.sessionTimeoutMs() <= 0 || request.sessionTimeoutMs() > MAX_SESSION_MILLIS) {
            throw new Refusal(INVALID_SESSION_TIMEOUT);
        }
        Groups groups = context.groupCoordinator(groupId);
        Group group = request.memberId().isEmpty() ? groups.findOrCreate(groupId) : groups.ofMember(groupId);
        group.join(attempt(), result -> reply.accept(response(result)));
    }

    @Override
    public Response refuse(ErrorCode error) {
        return response(JoinResult.refused(error, request.memberId()));
    }

    private JoinAttempt attempt() {
        Map<String, byte[]> protocols = new LinkedHashMap<>();
        request.protocols().forEach(protocol -> protocols.put(protocol.name(), protocol.metadata()));
        return new JoinAttempt(
                request.memberId(),
                request.groupInstanceId(),
                Objects.requireNonNullElse(context.header().clientId(), ""),
                context.clientHost(),
                Duration.ofMillis(request.sessionTimeoutMs()),
                Duration.ofMillis(context.version() == 0 ? request.sessionTimeoutMs() : request.rebalanceTimeoutMs()),
                request.protocolType(),
                protocols,
                context.version() >= 4);
    }

    private Response response(JoinResult result) {
        List<JoinGroupResponse.Member> members = result.members().stream()
                .map(member -> new JoinGroupResponse.Member(
                        member.id(), member.attempt().instanceId(), member.subscription(result.protocol())))
                .toList();
        return new JoinGroupResponse(
                context.throttleMillis(),
                result.error(),
                result.generation(),
                result.protocol(),
                result.leaderId(),
                result.memberId(),
                members);
    }
}
