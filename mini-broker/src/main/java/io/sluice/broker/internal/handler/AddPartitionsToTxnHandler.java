package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.wire.ErrorCode.NONE;
import static io.sluice.protocol.internal.wire.ErrorCode.OPERATION_NOT_ATTEMPTED;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.cluster.Partition;
import io.sluice.broker.internal.fault.Target;
import io.sluice.broker.internal.transaction.ProducerIdentity;
import io.sluice.protocol.internal.message.PartitionError;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.message.transaction.AddPartitionsToTxnRequest;
import io.sluice.protocol.internal.message.transaction.AddPartitionsToTxnResponse;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.ArrayList;
import java.util.List;

/** Not modelled: the versions that brokers use among themselves. */
record AddPartitionsToTxnHandler(AddPartitionsToTxnRequest request, RequestContext context)
        implements ImmediateHandler {
    @Override
    public Response answer() {
        List<Partition> partitions = new ArrayList<>();
        List<TopicData<PartitionError>> ifAnyFails = RequestParts.answerNumbered(request.topics(), (topic, index) -> {
            ErrorCode error = Refusal.errorOf(() -> partitions.add(context.partition(topic, index)));
            return new PartitionError(index, error == NONE ? OPERATION_NOT_ATTEMPTED : error);
        });
        int named = request.topics().stream()
                .mapToInt(topic -> topic.partitions().size())
                .sum();
        if (partitions.size() < named) return new AddPartitionsToTxnResponse(context.throttleMillis(), ifAnyFails);

        String id = request.transactionalId();
        context.transactionCoordinator(id)
                .addPartitions(id, new ProducerIdentity(request.producerId(), request.producerEpoch()), partitions);
        return refuse(NONE);
    }

    @Override
    public Response refuse(ErrorCode error) {
        ErrorCode known = context.fencingAsKnownSince(2, error);
        return new AddPartitionsToTxnResponse(
                context.throttleMillis(),
                RequestParts.answerNumbered(request.topics(), (topic, index) -> new PartitionError(index, known)));
    }

    @Override
    public boolean namesTarget(Target target) {
        return RequestParts.includeTarget(request.topics(), target);
    }
}
