package io.sluice.broker.internal.message.admin;

import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;

/** Where each log now starts. */
public record DeleteRecordsResponse(int throttleTimeMs, List<TopicData<Partition>> topics) implements Response {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.int32(throttleTimeMs);
        out.array(topics, version);
        out.taggedFields();
    }

    public static DeleteRecordsResponse readFrom(WireReader in, short version) {
        int throttleTimeMs = in.int32();
        List<TopicData<Partition>> topics = TopicData.readAll(in, Partition::readFrom, version);
        in.skipTaggedFields();
        return new DeleteRecordsResponse(throttleTimeMs, topics);
    }

    public record Partition(int partitionIndex, long lowWatermark, ErrorCode errorCode) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.int32(partitionIndex);
            out.int64(lowWatermark);
            out.errorCode(errorCode);
            out.taggedFields();
        }

        static Partition readFrom(WireReader in, short version) {
            int partitionIndex = in.int32();
            long lowWatermark = in.int64();
            ErrorCode errorCode = in.errorCode();
            in.skipTaggedFields();
            return new Partition(partitionIndex, lowWatermark, errorCode);
        }
    }
}
