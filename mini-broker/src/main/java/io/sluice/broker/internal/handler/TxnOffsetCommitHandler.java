package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.wire.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_PRODUCER_EPOCH;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_TXN_STATE;
import static io.sluice.protocol.internal.wire.ErrorCode.PRODUCER_FENCED;
import static io.sluice.protocol.internal.wire.ErrorCode.TRANSACTION_ABORTABLE;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.fault.Target;
import io.sluice.broker.internal.group.Group;
import io.sluice.broker.internal.group.Groups;
import io.sluice.broker.internal.group.MemberIdentity;
import io.sluice.broker.internal.group.Offsets;
import io.sluice.broker.internal.group.Offsets.Position;
import io.sluice.broker.internal.transaction.ProducerIdentity;
import io.sluice.broker.internal.transaction.TransactionCoordinator;
import io.sluice.protocol.internal.message.PartitionError;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.message.transaction.TxnOffsetCommitRequest;
import io.sluice.protocol.internal.message.transaction.TxnOffsetCommitResponse;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.List;

/** Not modelled: the offsets topic, and so the time that a commit takes to replicate. */
record TxnOffsetCommitHandler(TxnOffsetCommitRequest request, RequestContext context) implements ImmediateHandler {
    @Override
    public Response answer() {
        Groups groups = context.groupCoordinator(request.groupId());
        verify();
        MemberIdentity member =
                new MemberIdentity(request.memberId(), request.groupInstanceId(), request.generationId());
        Group group = groups.toCommitTo(request.groupId(), member);
        group.checkTransactionalCommit(member);
        context.reserveOffsets(request.topics(), TxnOffsetCommitRequest.Partition::committedMetadata);
        return new TxnOffsetCommitResponse(
                context.throttleMillis(),
                request.topics().stream()
                        .map(topic -> storeAll(group.offsets(), topic))
                        .toList());
    }

    @Override
    public Response refuse(ErrorCode error) {
        return new TxnOffsetCommitResponse(
                0,
                TopicData.mapAll(request.topics(), (topic, part) -> new PartitionError(part.partitionIndex(), error)));
    }

    @Override
    public boolean namesTarget(Target target) {
        return RequestParts.includeTarget(
                context.named(request.topics()), TxnOffsetCommitRequest.Partition::partitionIndex, target);
    }

    private TopicData<PartitionError> storeAll(Offsets offsets, TopicData<TxnOffsetCommitRequest.Partition> topic) {
        List<PartitionError> outcomes = topic.partitions().stream()
                .map(part ->
                        new PartitionError(part.partitionIndex(), Refusal.errorOf(() -> store(offsets, topic, part))))
                .toList();
        return new TopicData<>(topic.name(), topic.topicId(), outcomes);
    }

    private void store(Offsets offsets, TopicData<?> topic, TxnOffsetCommitRequest.Partition part) {
        offsets.commitInTransaction(
                request.producerId(),
                context.partition(topic, context.version() >= 6, part.partitionIndex()),
                Position.of(part.committedOffset(), part.committedLeaderEpoch(), part.committedMetadata()));
    }

    /** Version 5 adds the group to the transaction; before it, the producer must have done so. */
    private void verify() {
        String id = request.transactionalId();
        if (!context.services().coordinators().isReady(id)) throw new Refusal(COORDINATOR_NOT_AVAILABLE);
        TransactionCoordinator coordinator = context.services().transactions();
        ProducerIdentity producer = new ProducerIdentity(request.producerId(), request.producerEpoch());
        try {
            if (context.version() >= 5) {
                coordinator.addGroup(id, producer, request.groupId());
            } else {
                coordinator.verifyGroup(id, producer, request.groupId());
            }
        } catch (Refusal refusal) {
            throw switch (refusal.error()) {
                case PRODUCER_FENCED -> new Refusal(INVALID_PRODUCER_EPOCH);
                case TRANSACTION_ABORTABLE -> context.version() >= 4 ? refusal : new Refusal(INVALID_TXN_STATE);
                default -> refusal;
            };
        }
    }
}
