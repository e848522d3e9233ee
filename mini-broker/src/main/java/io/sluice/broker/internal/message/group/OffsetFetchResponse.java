package io.sluice.broker.internal.message.group;

import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The positions; -1 with no error where none was committed. */
public record OffsetFetchResponse(int throttleTimeMs, List<TopicData<Partition>> topics, ErrorCode errorCode)
        implements Response {
    @Override
    public void writeTo(WireWriter out, short version) {
        if (version >= 3) out.int32(throttleTimeMs);
        out.array(topics, version);
        if (version >= 2) out.errorCode(errorCode);
        out.taggedFields();
    }

    public static OffsetFetchResponse readFrom(WireReader in, short version) {
        int throttleTimeMs = version >= 3 ? in.int32() : 0;
        List<TopicData<Partition>> topics = TopicData.readAll(in, Partition::readFrom, version);
        ErrorCode errorCode = version >= 2 ? in.errorCode() : ErrorCode.NONE;
        in.skipTaggedFields();
        return new OffsetFetchResponse(throttleTimeMs, topics, errorCode);
    }

    public record Partition(
            int partitionIndex,
            long committedOffset,
            int committedLeaderEpoch,
            @Nullable String metadata,
            ErrorCode errorCode)
            implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.int32(partitionIndex);
            out.int64(committedOffset);
            if (version >= 5) out.int32(committedLeaderEpoch);
            out.nullableString(metadata);
            out.errorCode(errorCode);
            out.taggedFields();
        }

        static Partition readFrom(WireReader in, short version) {
            int partitionIndex = in.int32();
            long committedOffset = in.int64();
            int committedLeaderEpoch = version >= 5 ? in.int32() : -1;
            String metadata = in.nullableString();
            ErrorCode errorCode = in.errorCode();
            in.skipTaggedFields();
            return new Partition(partitionIndex, committedOffset, committedLeaderEpoch, metadata, errorCode);
        }
    }
}
