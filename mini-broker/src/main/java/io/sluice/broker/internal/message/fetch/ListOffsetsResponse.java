package io.sluice.broker.internal.message.fetch;

import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;

/** The offsets found; -1 where no record is late enough. */
public record ListOffsetsResponse(int throttleTimeMs, List<TopicData<Partition>> topics) implements Response {
    @Override
    public void writeTo(WireWriter out, short version) {
        if (version >= 2) out.int32(throttleTimeMs);
        out.array(topics, version);
        out.taggedFields();
    }

    public static ListOffsetsResponse readFrom(WireReader in, short version) {
        int throttleTimeMs = version >= 2 ? in.int32() : 0;
        List<TopicData<Partition>> topics = TopicData.readAll(in, Partition::readFrom, version);
        in.skipTaggedFields();
        return new ListOffsetsResponse(throttleTimeMs, topics);
    }

    public record Partition(int partitionIndex, ErrorCode errorCode, long timestamp, long offset, int leaderEpoch)
            implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.int32(partitionIndex);
            out.errorCode(errorCode);
            out.int64(timestamp);
            out.int64(offset);
            if (version >= 4) out.int32(leaderEpoch);
            out.taggedFields();
        }

        static Partition readFrom(WireReader in, short version) {
            int partitionIndex = in.int32();
            ErrorCode errorCode = in.errorCode();
            long timestamp = in.int64();
            long offset = in.int64();
            int leaderEpoch = version >= 4 ? in.int32() : -1;
            in.skipTaggedFields();
            return new Partition(partitionIndex, errorCode, timestamp, offset, leaderEpoch);
        }
    }
}
