package io.sluice.broker.internal.message.fetch;

import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;

/** The end of the latest epoch that is not after the one asked for. */
public record OffsetForLeaderEpochResponse(int throttleTimeMs, List<TopicData<Partition>> topics) implements Response {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.int32(throttleTimeMs);
        out.array(topics, version);
        out.taggedFields();
    }

    public static OffsetForLeaderEpochResponse readFrom(WireReader in, short version) {
        int throttleTimeMs = in.int32();
        List<TopicData<Partition>> topics = TopicData.readAll(in, Partition::readFrom, version);
        in.skipTaggedFields();
        return new OffsetForLeaderEpochResponse(throttleTimeMs, topics);
    }

    public record Partition(ErrorCode errorCode, int partition, int leaderEpoch, long endOffset) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.errorCode(errorCode);
            out.int32(partition);
            out.int32(leaderEpoch);
            out.int64(endOffset);
            out.taggedFields();
        }

        static Partition readFrom(WireReader in, short version) {
            ErrorCode errorCode = in.errorCode();
            int partition = in.int32();
            int leaderEpoch = in.int32();
            long endOffset = in.int64();
            in.skipTaggedFields();
            return new Partition(errorCode, partition, leaderEpoch, endOffset);
        }
    }
}
