package io.sluice.broker.internal.message.group;

import io.sluice.protocol.internal.message.PartitionError;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;

/** Whether each position was stored. */
public record OffsetCommitResponse(int throttleTimeMs, List<TopicData<PartitionError>> topics) implements Response {
    @Override
    public void writeTo(WireWriter out, short version) {
        if (version >= 3) out.int32(throttleTimeMs);
        out.array(topics, version);
    }

    public static OffsetCommitResponse readFrom(WireReader in, short version) {
        int throttleTimeMs = version >= 3 ? in.int32() : 0;
        List<TopicData<PartitionError>> topics = TopicData.readAll(in, PartitionError::readFrom, version);
        return new OffsetCommitResponse(throttleTimeMs, topics);
    }
}
