package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_REPLICA_ASSIGNMENT;
import static io.sluice.protocol.internal.wire.ErrorCode.NONE;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.cluster.Topic;
import io.sluice.broker.internal.cluster.Topics;
import io.sluice.broker.internal.message.admin.CreatePartitionsRequest;
import io.sluice.broker.internal.message.admin.CreatePartitionsResponse;
import io.sluice.broker.internal.message.admin.CreatePartitionsResponse.Result;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.List;

/** Not modelled: placement by rack. */
record CreatePartitionsHandler(CreatePartitionsRequest request, RequestContext context) implements ImmediateHandler {
    @Override
    public Response answer() {
        RequestParts.checkEntries(request.topics(), CreatePartitionsRequest.Topic::name);
        return new CreatePartitionsResponse(
                context.throttleMillis(),
                RequestParts.answerEach(
                        request.topics(),
                        this::grow,
                        (topic, refusal) -> new Result(topic.name(), refusal.error(), refusal.reason())));
    }

    @Override
    public Response refuse(ErrorCode error) {
        return new CreatePartitionsResponse(
                0,
                request.topics().stream()
                        .map(topic -> new Result(topic.name(), error, null))
                        .toList());
    }

    private Result grow(CreatePartitionsRequest.Topic wanted) {
        Topics topics = context.cluster().topics();
        Topic topic = context.topic(wanted.name());
        List<List<Integer>> placement = topics.placeGrowth(topic, wanted.count());
        List<CreatePartitionsRequest.Assignment> assignments = wanted.assignments();
        if (assignments != null) {
            if (assignments.size() != placement.size()) {
                throw new Refusal(INVALID_REPLICA_ASSIGNMENT, "Give one assignment for each new partition");
            }
            placement = assignments.stream()
                    .map(CreatePartitionsRequest.Assignment::brokerIds)
                    .toList();
            topics.checkPlacement(placement, topic.replicationFactor());
        }
        if (!request.validateOnly()) topics.grow(topic, placement);
        return new Result(wanted.name(), NONE, null);
    }
}
