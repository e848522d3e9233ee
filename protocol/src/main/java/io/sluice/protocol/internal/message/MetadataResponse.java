package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The brokers, and who leads each partition of the topics asked for. */
public record MetadataResponse(
        int throttleTimeMs,
        List<BrokerEndpoint> brokers,
        @Nullable String clusterId,
        int controllerId,
        List<Topic> topics,
        int clusterAuthorizedOperations,
        ErrorCode errorCode)
        implements Response {
    public static final UUID NO_TOPIC_ID = new UUID(0, 0);

    /** Stands for authorized operations that were not asked for. */
    public static final int OPERATIONS_OMITTED = Integer.MIN_VALUE;

    @Override
    public void writeTo(WireWriter out, short version) {
        if (version >= 3) out.int32(throttleTimeMs);
        out.array(brokers, version);
        if (version >= 2) out.nullableString(clusterId);
        if (version >= 1) out.int32(controllerId);
        out.array(topics, version);
        if (version >= 8 && version <= 10) out.int32(clusterAuthorizedOperations);
        if (version >= 13) out.errorCode(errorCode);
        out.taggedFields();
    }

    public static MetadataResponse readFrom(WireReader in, short version) {
        int throttleTimeMs = version >= 3 ? in.int32() : 0;
        List<BrokerEndpoint> brokers = in.array(BrokerEndpoint::readFrom, version);
        String clusterId = version >= 2 ? in.nullableString() : null;
        int controllerId = version >= 1 ? in.int32() : -1;
        List<Topic> topics = in.array(Topic::readFrom, version);
        int clusterAuthorizedOperations = version >= 8 && version <= 10 ? in.int32() : OPERATIONS_OMITTED;
        ErrorCode errorCode = version >= 13 ? in.errorCode() : ErrorCode.NONE;
        in.skipTaggedFields();
        return new MetadataResponse(
                throttleTimeMs, brokers, clusterId, controllerId, topics, clusterAuthorizedOperations, errorCode);
    }

    /** The name is null only in answer to an unknown topic id. */
    public record Topic(
            ErrorCode errorCode,
            @Nullable String name,
            UUID topicId,
            boolean isInternal,
            List<Partition> partitions,
            int topicAuthorizedOperations)
            implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.errorCode(errorCode);
            out.nullableString(name);
            if (version >= 10) out.uuid(topicId);
            if (version >= 1) out.bool(isInternal);
            out.array(partitions, version);
            if (version >= 8) out.int32(topicAuthorizedOperations);
            out.taggedFields();
        }

        static Topic readFrom(WireReader in, short version) {
            ErrorCode errorCode = in.errorCode();
            String name = in.nullableString();
            UUID topicId = version >= 10 ? in.uuid() : NO_TOPIC_ID;
            boolean isInternal = version >= 1 && in.bool();
            List<Partition> partitions = in.array(Partition::readFrom, version);
            int topicAuthorizedOperations = version >= 8 ? in.int32() : OPERATIONS_OMITTED;
            in.skipTaggedFields();
            return new Topic(errorCode, name, topicId, isInternal, partitions, topicAuthorizedOperations);
        }
    }

    /** The leader is -1 while there is none. */
    public record Partition(
            ErrorCode errorCode,
            int partitionIndex,
            int leaderId,
            int leaderEpoch,
            List<Integer> replicaNodes,
            List<Integer> isrNodes,
            List<Integer> offlineReplicas)
            implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.errorCode(errorCode);
            out.int32(partitionIndex);
            out.int32(leaderId);
            if (version >= 7) out.int32(leaderEpoch);
            out.int32Array(replicaNodes);
            out.int32Array(isrNodes);
            if (version >= 5) out.int32Array(offlineReplicas);
            out.taggedFields();
        }

        static Partition readFrom(WireReader in, short version) {
            ErrorCode errorCode = in.errorCode();
            int partitionIndex = in.int32();
            int leaderId = in.int32();
            int leaderEpoch = version >= 7 ? in.int32() : -1;
            List<Integer> replicaNodes = in.int32Array();
            List<Integer> isrNodes = in.int32Array();
            List<Integer> offlineReplicas = version >= 5 ? in.int32Array() : List.of();
            in.skipTaggedFields();
            return new Partition(
                    errorCode, partitionIndex, leaderId, leaderEpoch, replicaNodes, isrNodes, offlineReplicas);
        }
    }
}
