package io.sluice.protocol.internal.message.transaction;

import io.sluice.protocol.internal.message.PartitionError;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;

/** Whether each position joined the transaction. */
public record TxnOffsetCommitResponse(int throttleTimeMs, List<TopicData<PartitionError>> topics) implements Response {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.int32(throttleTimeMs);
        TopicData.writeAll(out, topics, version >= 6, version);
        out.taggedFields();
    }

    public static TxnOffsetCommitResponse readFrom(WireReader in, short version) {
        int throttleTimeMs = in.int32();
        List<TopicData<PartitionError>> topics = TopicData.readAll(in, PartitionError::readFrom, version >= 6, version);
        in.skipTaggedFields();
        return new TxnOffsetCommitResponse(throttleTimeMs, topics);
    }
}
