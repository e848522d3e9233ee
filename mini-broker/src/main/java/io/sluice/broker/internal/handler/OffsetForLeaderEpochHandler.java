package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.wire.ErrorCode.NONE;

import io.sluice.broker.internal.cluster.Partition;
import io.sluice.broker.internal.log.Log;
import io.sluice.broker.internal.message.fetch.OffsetForLeaderEpochRequest;
import io.sluice.broker.internal.message.fetch.OffsetForLeaderEpochResponse;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.wire.ErrorCode;

/** Not modelled: past epochs in which nothing was written, which count as the epoch before them. */
record OffsetForLeaderEpochHandler(OffsetForLeaderEpochRequest request, RequestContext context)
        implements ImmediateHandler {
    @Override
    public Response answer() {
        return new OffsetForLeaderEpochResponse(
                context.throttleMillis(),
                RequestParts.answer(request.topics(), this::find, OffsetForLeaderEpochHandler::nothing));
    }

    @Override
    public Response refuse(ErrorCode error) {
        return new OffsetForLeaderEpochResponse(
                0, TopicData.mapAll(request.topics(), (topic, part) -> nothing(part, error)));
    }

    private OffsetForLeaderEpochResponse.Partition find(String topic, OffsetForLeaderEpochRequest.Partition wanted) {
        Partition partition = context.ledPartition(topic, wanted.partition(), wanted.currentLeaderEpoch());
        int epoch = wanted.leaderEpoch();
        if (epoch < 0 || epoch > partition.leaderEpoch()) return nothing(wanted, NONE);
        Log.EpochEnd end = partition.log().endOfEpoch(epoch);
        int found = epoch == partition.leaderEpoch() ? epoch : end.leaderEpoch();
        return new OffsetForLeaderEpochResponse.Partition(NONE, wanted.partition(), found, end.endOffset());
    }

    private static OffsetForLeaderEpochResponse.Partition nothing(
            OffsetForLeaderEpochRequest.Partition wanted, ErrorCode error) {
        return new OffsetForLeaderEpochResponse.Partition(error, wanted.partition(), -1, -1);
    }
}
