package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stored batches, with what a reader of committed records needs to filter them. */
public record FetchResponse(int throttleTimeMs, ErrorCode errorCode, int sessionId, List<TopicData<Partition>> topics)
        implements Response {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.int32(throttleTimeMs);
        if (version >= 7) out.errorCode(errorCode);
        if (version >= 7) out.int32(sessionId);
        out.array(topics, version);
    }

    public static FetchResponse readFrom(WireReader in, short version) {
        int throttleTimeMs = in.int32();
        ErrorCode errorCode = version >= 7 ? in.errorCode() : ErrorCode.NONE;
        int sessionId = version >= 7 ? in.int32() : 0;
        List<TopicData<Partition>> topics = TopicData.readAll(in, Partition::readFrom, version);
        return new FetchResponse(throttleTimeMs, errorCode, sessionId, topics);
    }

    public record Partition(
            int partitionIndex,
            ErrorCode errorCode,
            long highWatermark,
            long lastStableOffset,
            long logStartOffset,
            @Nullable List<AbortedTransaction> abortedTransactions,
            int preferredReadReplica,
            List<ByteBuffer> records)
            implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.int32(partitionIndex);
            out.errorCode(errorCode);
            out.int64(highWatermark);
            out.int64(lastStableOffset);
            if (version >= 5) out.int64(logStartOffset);
            out.nullableArray(abortedTransactions, version);
            if (version >= 11) out.int32(preferredReadReplica);
            out.records(records);
        }

        static Partition readFrom(WireReader in, short version) {
            int partitionIndex = in.int32();
            ErrorCode errorCode = in.errorCode();
            long highWatermark = in.int64();
            long lastStableOffset = in.int64();
            long logStartOffset = version >= 5 ? in.int64() : -1;
            List<AbortedTransaction> abortedTransactions = in.nullableArray(AbortedTransaction::readFrom, version);
            int preferredReadReplica = version >= 11 ? in.int32() : -1;
            List<ByteBuffer> records = in.records();
            return new Partition(
                    partitionIndex,
                    errorCode,
                    highWatermark,
                    lastStableOffset,
                    logStartOffset,
                    abortedTransactions,
                    preferredReadReplica,
                    records);
        }
    }

    public record AbortedTransaction(long producerId, long firstOffset) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.int64(producerId);
            out.int64(firstOffset);
        }

        static AbortedTransaction readFrom(WireReader in, short version) {
            long producerId = in.int64();
            long firstOffset = in.int64();
            return new AbortedTransaction(producerId, firstOffset);
        }
    }
}
