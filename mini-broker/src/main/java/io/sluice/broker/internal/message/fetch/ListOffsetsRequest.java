package io.sluice.broker.internal.message.fetch;

import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;

/** Finds the first offset at or after a time, or one of the positions named by the constants. */
public record ListOffsetsRequest(int replicaId, byte isolationLevel, List<TopicData<Partition>> topics)
        implements Request<ListOffsetsResponse> {
    public static final long LATEST = -1;
    public static final long EARLIEST = -2;
    public static final long MAX_TIMESTAMP = -3;

    @Override
    public void writeTo(WireWriter out, short version) {
        out.int32(replicaId);
        if (version >= 2) out.int8(isolationLevel);
        out.array(topics, version);
        out.taggedFields();
    }

    public static ListOffsetsRequest readFrom(WireReader in, short version) {
        int replicaId = in.int32();
        byte isolationLevel = version >= 2 ? in.int8() : 0;
        List<TopicData<Partition>> topics = TopicData.readAll(in, Partition::readFrom, version);
        in.skipTaggedFields();
        return new ListOffsetsRequest(replicaId, isolationLevel, topics);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.LIST_OFFSETS;
    }

    @Override
    public ListOffsetsResponse readResponse(WireReader in, short version) {
        return ListOffsetsResponse.readFrom(in, version);
    }

    public record Partition(int partitionIndex, int currentLeaderEpoch, long timestamp) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.int32(partitionIndex);
            if (version >= 4) out.int32(currentLeaderEpoch);
            out.int64(timestamp);
            out.taggedFields();
        }

        static Partition readFrom(WireReader in, short version) {
            int partitionIndex = in.int32();
            int currentLeaderEpoch = version >= 4 ? in.int32() : -1;
            long timestamp = in.int64();
            in.skipTaggedFields();
            return new Partition(partitionIndex, currentLeaderEpoch, timestamp);
        }
    }
}
