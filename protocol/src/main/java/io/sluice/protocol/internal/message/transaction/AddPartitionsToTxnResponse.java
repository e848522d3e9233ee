package io.sluice.protocol.internal.message.transaction;

import io.sluice.protocol.internal.message.PartitionError;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;

/** Whether the partitions were added: all of them or none. */
public record AddPartitionsToTxnResponse(int throttleTimeMs, List<TopicData<PartitionError>> topics)
        implements Response {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.int32(throttleTimeMs);
        out.array(topics, version);
        out.taggedFields();
    }

    public static AddPartitionsToTxnResponse readFrom(WireReader in, short version) {
        int throttleTimeMs = in.int32();
        List<TopicData<PartitionError>> topics = TopicData.readAll(in, PartitionError::readFrom, version);
        in.skipTaggedFields();
        return new AddPartitionsToTxnResponse(throttleTimeMs, topics);
    }
}
