package io.sluice.broker.internal.message.admin;

import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;

/** Deletes the records before an offset; -1 stands for the high watermark. */
public record DeleteRecordsRequest(List<TopicData<Partition>> topics, int timeoutMs)
        implements Request<DeleteRecordsResponse> {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.array(topics, version);
        out.int32(timeoutMs);
        out.taggedFields();
    }

    public static DeleteRecordsRequest readFrom(WireReader in, short version) {
        List<TopicData<Partition>> topics = TopicData.readAll(in, Partition::readFrom, version);
        int timeoutMs = in.int32();
        in.skipTaggedFields();
        return new DeleteRecordsRequest(topics, timeoutMs);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.DELETE_RECORDS;
    }

    @Override
    public DeleteRecordsResponse readResponse(WireReader in, short version) {
        return DeleteRecordsResponse.readFrom(in, version);
    }

    public record Partition(int partitionIndex, long offset) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.int32(partitionIndex);
            out.int64(offset);
            out.taggedFields();
        }

        static Partition readFrom(WireReader in, short version) {
            int partitionIndex = in.int32();
            long offset = in.int64();
            in.skipTaggedFields();
            return new Partition(partitionIndex, offset);
        }
    }
}
