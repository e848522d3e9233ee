package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.wire.ErrorCode.NONE;

import io.sluice.broker.internal.cluster.Partition;
import io.sluice.broker.internal.fault.Target;
import io.sluice.broker.internal.log.Log;
import io.sluice.broker.internal.log.StoredBatch;
import io.sluice.broker.internal.message.fetch.ListOffsetsRequest;
import io.sluice.broker.internal.message.fetch.ListOffsetsResponse;
import io.sluice.protocol.internal.message.FetchRequest;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.record.RecordCursor;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.List;

/** Not modelled: tiered storage, and the pause after an election in which Kafka withholds offsets. */
record ListOffsetsHandler(ListOffsetsRequest request, RequestContext context) implements ImmediateHandler {
    @Override
    public Response answer() {
        RequestParts.checkDistinct(request.topics(), ListOffsetsRequest.Partition::partitionIndex);
        return new ListOffsetsResponse(
                context.throttleMillis(),
                RequestParts.answer(request.topics(), this::find, ListOffsetsHandler::nothing));
    }

    @Override
    public Response refuse(ErrorCode error) {
        return new ListOffsetsResponse(0, TopicData.mapAll(request.topics(), (topic, part) -> nothing(part, error)));
    }

    @Override
    public boolean namesTarget(Target target) {
        return RequestParts.includeTarget(request.topics(), ListOffsetsRequest.Partition::partitionIndex, target);
    }

    private ListOffsetsResponse.Partition find(String topic, ListOffsetsRequest.Partition wanted) {
        int index = wanted.partitionIndex();
        Partition partition = context.ledPartition(topic, index, wanted.currentLeaderEpoch());
        Log log = partition.log();
        long end = request.isolationLevel() == FetchRequest.READ_COMMITTED
                ? partition.lastStableOffset()
                : partition.highWatermark();
        if (wanted.timestamp() == ListOffsetsRequest.LATEST) {
            return new ListOffsetsResponse.Partition(index, NONE, -1, end, partition.leaderEpoch());
        }
        if (wanted.timestamp() == ListOffsetsRequest.EARLIEST) {
            return new ListOffsetsResponse.Partition(
                    index, NONE, -1, log.startOffset(), log.leaderEpochAt(log.startOffset()));
        }
        List<StoredBatch> batches = log.batches(log.startOffset(), end);
        long target = wanted.timestamp() == ListOffsetsRequest.MAX_TIMESTAMP
                ? batches.stream()
                        .mapToLong(batch -> batch.content().maxTimestamp())
                        .max()
                        .orElse(0)
                : wanted.timestamp();
        for (StoredBatch batch : batches) {
            if (batch.content().maxTimestamp() < target) continue;
            for (RecordCursor cursor = batch.cursor(); cursor.next(); ) {
                long timestamp = batch.timestampAt(cursor);
                if (timestamp >= target && batch.offsetAt(cursor) >= log.startOffset()) {
                    return new ListOffsetsResponse.Partition(
                            index, NONE, timestamp, batch.offsetAt(cursor), batch.leaderEpoch());
                }
            }
        }
        return nothing(wanted, NONE);
    }

    private static ListOffsetsResponse.Partition nothing(ListOffsetsRequest.Partition wanted, ErrorCode error) {
        return new ListOffsetsResponse.Partition(wanted.partitionIndex(), error, -1, -1, -1);
    }
}
