package io.sluice.broker.internal.message.fetch;

import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;

/** Asks where a leader's epoch ended, so that a consumer can notice truncation (KIP-320). */
public record OffsetForLeaderEpochRequest(int replicaId, List<TopicData<Partition>> topics)
        implements Request<OffsetForLeaderEpochResponse> {
    @Override
    public void writeTo(WireWriter out, short version) {
        if (version >= 3) out.int32(replicaId);
        out.array(topics, version);
        out.taggedFields();
    }

    public static OffsetForLeaderEpochRequest readFrom(WireReader in, short version) {
        int replicaId = version >= 3 ? in.int32() : -2;
        List<TopicData<Partition>> topics = TopicData.readAll(in, Partition::readFrom, version);
        in.skipTaggedFields();
        return new OffsetForLeaderEpochRequest(replicaId, topics);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.OFFSET_FOR_LEADER_EPOCH;
    }

    @Override
    public OffsetForLeaderEpochResponse readResponse(WireReader in, short version) {
        return OffsetForLeaderEpochResponse.readFrom(in, version);
    }

    public record Partition(int partition, int currentLeaderEpoch, int leaderEpoch) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.int32(partition);
            out.int32(currentLeaderEpoch);
            out.int32(leaderEpoch);
            out.taggedFields();
        }

        static Partition readFrom(WireReader in, short version) {
            int partition = in.int32();
            int currentLeaderEpoch = in.int32();
            int leaderEpoch = in.int32();
            in.skipTaggedFields();
            return new Partition(partition, currentLeaderEpoch, leaderEpoch);
        }
    }
}
