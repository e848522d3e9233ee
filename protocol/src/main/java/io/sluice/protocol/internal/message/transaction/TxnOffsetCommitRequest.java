package io.sluice.protocol.internal.message.transaction;

import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gives the group's coordinator positions that count once the transaction commits. */
public record TxnOffsetCommitRequest(
        String transactionalId,
        String groupId,
        long producerId,
        short producerEpoch,
        int generationId,
        String memberId,
        @Nullable String groupInstanceId,
        List<TopicData<Partition>> topics)
        implements Request<TxnOffsetCommitResponse> {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.string(transactionalId);
        out.string(groupId);
        out.int64(producerId);
        out.int16(producerEpoch);
        if (version >= 3) out.int32(generationId);
        if (version >= 3) out.string(memberId);
        if (version >= 3) out.nullableString(groupInstanceId);
        TopicData.writeAll(out, topics, version >= 6, version);
        out.taggedFields();
    }

    public static TxnOffsetCommitRequest readFrom(WireReader in, short version) {
        String transactionalId = in.string();
        String groupId = in.string();
        long producerId = in.int64();
        short producerEpoch = in.int16();
        int generationId = version >= 3 ? in.int32() : -1;
        String memberId = version >= 3 ? in.string() : "";
        String groupInstanceId = version >= 3 ? in.nullableString() : null;
        List<TopicData<Partition>> topics = TopicData.readAll(in, Partition::readFrom, version >= 6, version);
        in.skipTaggedFields();
        return new TxnOffsetCommitRequest(
                transactionalId, groupId, producerId, producerEpoch, generationId, memberId, groupInstanceId, topics);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.TXN_OFFSET_COMMIT;
    }

    @Override
    public TxnOffsetCommitResponse readResponse(WireReader in, short version) {
        TxnOffsetCommitResponse response = TxnOffsetCommitResponse.readFrom(in, version);
        if (version < 6) return response;
        return new TxnOffsetCommitResponse(response.throttleTimeMs(), TopicData.namedAsIn(topics, response.topics()));
    }

    /** Version 6 needs every topic's id (KIP-1319). */
    @Override
    public short usableVersion(short newest) {
        return newest >= 6 && !TopicData.allHaveIds(topics) ? 5 : newest;
    }

    public TxnOffsetCommitRequest withTopics(List<TopicData<Partition>> others) {
        return new TxnOffsetCommitRequest(
                transactionalId, groupId, producerId, producerEpoch, generationId, memberId, groupInstanceId, others);
    }

    public record Partition(
            int partitionIndex,
            long committedOffset,
            int committedLeaderEpoch,
            @Nullable String committedMetadata) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.int32(partitionIndex);
            out.int64(committedOffset);
            if (version >= 2) out.int32(committedLeaderEpoch);
            out.nullableString(committedMetadata);
            out.taggedFields();
        }

        static Partition readFrom(WireReader in, short version) {
            int partitionIndex = in.int32();
            long committedOffset = in.int64();
            int committedLeaderEpoch = version >= 2 ? in.int32() : -1;
            String committedMetadata = in.nullableString();
            in.skipTaggedFields();
            return new Partition(partitionIndex, committedOffset, committedLeaderEpoch, committedMetadata);
        }
    }
}
