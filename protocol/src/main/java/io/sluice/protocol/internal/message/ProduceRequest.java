package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Appends record batches. With {@code acks} 0 there is no response. */
public record ProduceRequest(
        @Nullable String transactionalId, short acks, int timeoutMs, List<TopicData<Partition>> topics)
        implements Request<ProduceResponse> {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.nullableString(transactionalId);
        out.int16(acks);
        out.int32(timeoutMs);
        TopicData.writeAll(out, topics, version >= 13, version);
        out.taggedFields();
    }

    public static ProduceRequest readFrom(WireReader in, short version) {
        String transactionalId = in.nullableString();
        short acks = in.int16();
        int timeoutMs = in.int32();
        List<TopicData<Partition>> topics = TopicData.readAll(in, Partition::readFrom, version >= 13, version);
        in.skipTaggedFields();
        return new ProduceRequest(transactionalId, acks, timeoutMs, topics);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.PRODUCE;
    }

    @Override
    public ProduceResponse readResponse(WireReader in, short version) {
        ProduceResponse response = ProduceResponse.readFrom(in, version);
        if (version < 13) return response;
        return new ProduceResponse(
                TopicData.namedAsIn(topics, response.topics()), response.throttleTimeMs(), response.nodeEndpoints());
    }

    /**
     * Version 13 needs every topic's id. With {@code acks=0} names are used all the same: after a topic has been deleted and
     * created again, a broker would drop the batches that carry the old id, and the producer would never hear of it.
     */
    @Override
    public short usableVersion(short newest) {
        return newest >= 13 && (acks == 0 || !TopicData.allHaveIds(topics)) ? 12 : newest;
    }

    /** One batch, in as many parts as the sender likes. A reader gets one slice of the frame, or none. */
    public record Partition(int index, List<ByteBuffer> records) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.int32(index);
            out.records(records);
            out.taggedFields();
        }

        static Partition readFrom(WireReader in, short version) {
            int index = in.int32();
            List<ByteBuffer> records = in.records();
            in.skipTaggedFields();
            return new Partition(index, records);
        }
    }
}
