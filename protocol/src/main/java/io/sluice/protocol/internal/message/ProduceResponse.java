package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Each batch's outcome. The endpoints are those of the leaders that partitions hint at (KIP-951). */
public record ProduceResponse(List<TopicData<Partition>> topics, int throttleTimeMs, List<BrokerEndpoint> nodeEndpoints)
        implements Response {
    private static final int NODE_ENDPOINTS_TAG = 0;
    private static final int CURRENT_LEADER_TAG = 0;

    @Override
    public void writeTo(WireWriter out, short version) {
        TopicData.writeAll(out, topics, version >= 13, version);
        out.int32(throttleTimeMs);
        if (version >= 10 && !nodeEndpoints.isEmpty()) {
            out.taggedFields(
                    Map.of(NODE_ENDPOINTS_TAG, (field, unused) -> field.array(nodeEndpoints, version)), version);
        } else {
            out.taggedFields();
        }
    }

    public static ProduceResponse readFrom(WireReader in, short version) {
        List<TopicData<Partition>> topics = TopicData.readAll(in, Partition::readFrom, version >= 13, version);
        int throttleTimeMs = in.int32();
        WireReader endpoints = in.taggedFields().get(NODE_ENDPOINTS_TAG);
        List<BrokerEndpoint> nodeEndpoints =
                version >= 10 && endpoints != null ? endpoints.array(BrokerEndpoint::readFrom, version) : List.of();
        return new ProduceResponse(topics, throttleTimeMs, nodeEndpoints);
    }

    /** The append time is -1 unless the topic stamps its records. */
    public record Partition(
            int index,
            ErrorCode errorCode,
            long baseOffset,
            long logAppendTimeMs,
            long logStartOffset,
            List<RecordError> recordErrors,
            @Nullable String errorMessage,
            @Nullable CurrentLeader currentLeader)
            implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.int32(index);
            out.errorCode(errorCode);
            out.int64(baseOffset);
            out.int64(logAppendTimeMs);
            if (version >= 5) out.int64(logStartOffset);
            if (version >= 8) out.array(recordErrors, version).nullableString(errorMessage);
            if (version >= 10 && currentLeader != null) {
                out.taggedFields(Map.of(CURRENT_LEADER_TAG, currentLeader), version);
            } else {
                out.taggedFields();
            }
        }

        static Partition readFrom(WireReader in, short version) {
            int index = in.int32();
            ErrorCode errorCode = in.errorCode();
            long baseOffset = in.int64();
            long logAppendTimeMs = in.int64();
            long logStartOffset = version >= 5 ? in.int64() : -1;
            List<RecordError> recordErrors = version >= 8 ? in.array(RecordError::readFrom, version) : List.of();
            String errorMessage = version >= 8 ? in.nullableString() : null;
            WireReader hint = in.taggedFields().get(CURRENT_LEADER_TAG);
            CurrentLeader currentLeader = version >= 10 && hint != null ? CurrentLeader.readFrom(hint) : null;
            return new Partition(
                    index,
                    errorCode,
                    baseOffset,
                    logAppendTimeMs,
                    logStartOffset,
                    recordErrors,
                    errorMessage,
                    currentLeader);
        }
    }

    /** A record for which the whole batch was refused, by its place in the batch (KIP-467). */
    public record RecordError(int batchIndex, @Nullable String message) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.int32(batchIndex);
            out.nullableString(message);
            out.taggedFields();
        }

        static RecordError readFrom(WireReader in, short version) {
            int batchIndex = in.int32();
            String message = in.nullableString();
            in.skipTaggedFields();
            return new RecordError(batchIndex, message);
        }
    }

    /** Who leads the partition, according to a broker that does not. */
    public record CurrentLeader(int leaderId, int leaderEpoch) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.int32(leaderId);
            out.int32(leaderEpoch);
            out.taggedFields();
        }

        static CurrentLeader readFrom(WireReader in) {
            int leaderId = in.int32();
            int leaderEpoch = in.int32();
            in.skipTaggedFields();
            return new CurrentLeader(leaderId, leaderEpoch);
        }
    }
}
