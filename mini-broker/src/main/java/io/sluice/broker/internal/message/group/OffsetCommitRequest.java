package io.sluice.broker.internal.message.group;

import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stores a group's positions. */
public record OffsetCommitRequest(
        String groupId,
        int generationId,
        String memberId,
        @Nullable String groupInstanceId,
        long retentionTimeMs,
        List<TopicData<Partition>> topics)
        implements Request<OffsetCommitResponse> {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.string(groupId);
        out.int32(generationId);
        out.string(memberId);
        if (version >= 7) out.nullableString(groupInstanceId);
        if (version <= 4) out.int64(retentionTimeMs);
        out.array(topics, version);
    }

    public static OffsetCommitRequest readFrom(WireReader in, short version) {
        String groupId = in.string();
        int generationId = in.int32();
        String memberId = in.string();
        String groupInstanceId = version >= 7 ? in.nullableString() : null;
        long retentionTimeMs = version <= 4 ? in.int64() : -1;
        List<TopicData<Partition>> topics = TopicData.readAll(in, Partition::readFrom, version);
        return new OffsetCommitRequest(groupId, generationId, memberId, groupInstanceId, retentionTimeMs, topics);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.OFFSET_COMMIT;
    }

    @Override
    public OffsetCommitResponse readResponse(WireReader in, short version) {
        return OffsetCommitResponse.readFrom(in, version);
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
            if (version >= 6) out.int32(committedLeaderEpoch);
            out.nullableString(committedMetadata);
        }

        static Partition readFrom(WireReader in, short version) {
            int partitionIndex = in.int32();
            long committedOffset = in.int64();
            int committedLeaderEpoch = version >= 6 ? in.int32() : -1;
            String committedMetadata = in.nullableString();
            return new Partition(partitionIndex, committedOffset, committedLeaderEpoch, committedMetadata);
        }
    }
}
