package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.wire.ErrorCode.NONE;
import static io.sluice.protocol.internal.wire.ErrorCode.OFFSET_OUT_OF_RANGE;
import static io.sluice.protocol.internal.wire.ErrorCode.POLICY_VIOLATION;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.cluster.Partition;
import io.sluice.broker.internal.message.admin.DeleteRecordsRequest;
import io.sluice.broker.internal.message.admin.DeleteRecordsResponse;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.wire.ErrorCode;

/** Not modelled: the wait for followers, which all delete at once. */
record DeleteRecordsHandler(DeleteRecordsRequest request, RequestContext context) implements ImmediateHandler {
    private static final long UP_TO_HIGH_WATERMARK = -1;

    @Override
    public Response answer() {
        return new DeleteRecordsResponse(
                context.throttleMillis(),
                RequestParts.answer(request.topics(), this::delete, DeleteRecordsHandler::failure));
    }

    @Override
    public Response refuse(ErrorCode error) {
        return new DeleteRecordsResponse(0, TopicData.mapAll(request.topics(), (topic, part) -> failure(part, error)));
    }

    private DeleteRecordsResponse.Partition delete(String topic, DeleteRecordsRequest.Partition wanted) {
        Partition partition = context.ledPartition(topic, wanted.partitionIndex(), -1);
        if (!partition.topic().config().deletes()) throw new Refusal(POLICY_VIOLATION);
        long offset = wanted.offset() == UP_TO_HIGH_WATERMARK ? partition.highWatermark() : wanted.offset();
        if (offset < 0 || offset > partition.highWatermark()) throw new Refusal(OFFSET_OUT_OF_RANGE);
        partition.deleteBefore(offset);
        return new DeleteRecordsResponse.Partition(
                wanted.partitionIndex(), partition.log().startOffset(), NONE);
    }

    private static DeleteRecordsResponse.Partition failure(DeleteRecordsRequest.Partition wanted, ErrorCode error) {
        return new DeleteRecordsResponse.Partition(wanted.partitionIndex(), -1, error);
    }
}
