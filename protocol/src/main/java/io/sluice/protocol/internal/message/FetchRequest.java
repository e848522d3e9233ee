package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;

/** Reads batches, waiting up to {@code maxWaitMs} for {@code minBytes}. */
public record FetchRequest(
        int replicaId,
        int maxWaitMs,
        int minBytes,
        int maxBytes,
        byte isolationLevel,
        int sessionId,
        int sessionEpoch,
        List<TopicData<Partition>> topics,
        List<TopicPartitions> forgottenTopics,
        String rackId)
        implements Request<FetchResponse> {
    public static final byte READ_UNCOMMITTED = 0;
    public static final byte READ_COMMITTED = 1;

    @Override
    public void writeTo(WireWriter out, short version) {
        out.int32(replicaId);
        out.int32(maxWaitMs);
        out.int32(minBytes);
        out.int32(maxBytes);
        out.int8(isolationLevel);
        if (version >= 7) out.int32(sessionId);
        if (version >= 7) out.int32(sessionEpoch);
        out.array(topics, version);
        if (version >= 7) out.array(forgottenTopics, version);
        if (version >= 11) out.string(rackId);
    }

    public static FetchRequest readFrom(WireReader in, short version) {
        int replicaId = in.int32();
        int maxWaitMs = in.int32();
        int minBytes = in.int32();
        int maxBytes = in.int32();
        byte isolationLevel = in.int8();
        int sessionId = version >= 7 ? in.int32() : 0;
        int sessionEpoch = version >= 7 ? in.int32() : -1;
        List<TopicData<Partition>> topics = TopicData.readAll(in, Partition::readFrom, version);
        List<TopicPartitions> forgottenTopics = version >= 7 ? in.array(TopicPartitions::readFrom, version) : List.of();
        String rackId = version >= 11 ? in.string() : "";
        return new FetchRequest(
                replicaId,
                maxWaitMs,
                minBytes,
                maxBytes,
                isolationLevel,
                sessionId,
                sessionEpoch,
                topics,
                forgottenTopics,
                rackId);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.FETCH;
    }

    @Override
    public FetchResponse readResponse(WireReader in, short version) {
        return FetchResponse.readFrom(in, version);
    }

    public record Partition(
            int partition, int currentLeaderEpoch, long fetchOffset, long logStartOffset, int partitionMaxBytes)
            implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.int32(partition);
            if (version >= 9) out.int32(currentLeaderEpoch);
            out.int64(fetchOffset);
            if (version >= 5) out.int64(logStartOffset);
            out.int32(partitionMaxBytes);
        }

        static Partition readFrom(WireReader in, short version) {
            int partition = in.int32();
            int currentLeaderEpoch = version >= 9 ? in.int32() : -1;
            long fetchOffset = in.int64();
            long logStartOffset = version >= 5 ? in.int64() : -1;
            int partitionMaxBytes = in.int32();
            return new Partition(partition, currentLeaderEpoch, fetchOffset, logStartOffset, partitionMaxBytes);
        }
    }
}
