package io.sluice.broker.internal.handler;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.fault.Target;
import io.sluice.broker.internal.group.Group;
import io.sluice.broker.internal.group.MemberIdentity;
import io.sluice.broker.internal.group.Offsets.Position;
import io.sluice.broker.internal.message.group.OffsetCommitRequest;
import io.sluice.broker.internal.message.group.OffsetCommitResponse;
import io.sluice.protocol.internal.message.PartitionError;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.function.BiFunction;

/** Not modelled: the expiry of offsets. */
record OffsetCommitHandler(OffsetCommitRequest request, RequestContext context) implements ImmediateHandler {
    @Override
    public Response answer() {
        MemberIdentity member =
                new MemberIdentity(request.memberId(), request.groupInstanceId(), request.generationId());
        Group group = context.groupCoordinator(request.groupId()).toCommitTo(request.groupId(), member);
        group.checkCommit(member);
        context.reserveOffsets(request.topics(), OffsetCommitRequest.Partition::committedMetadata);
        return outcomes((topic, part) -> Refusal.errorOf(() -> group.offsets()
                .commit(
                        context.partition(topic, part.partitionIndex()),
                        Position.of(part.committedOffset(), part.committedLeaderEpoch(), part.committedMetadata()))));
    }

    @Override
    public Response refuse(ErrorCode error) {
        return outcomes((topic, part) -> error);
    }

    @Override
    public boolean namesTarget(Target target) {
        return RequestParts.includeTarget(request.topics(), OffsetCommitRequest.Partition::partitionIndex, target);
    }

    private Response outcomes(BiFunction<String, OffsetCommitRequest.Partition, ErrorCode> outcome) {
        return new OffsetCommitResponse(
                context.throttleMillis(),
                TopicData.mapAll(
                        request.topics(),
                        (topic, part) -> new PartitionError(part.partitionIndex(), outcome.apply(topic, part))));
    }
}
