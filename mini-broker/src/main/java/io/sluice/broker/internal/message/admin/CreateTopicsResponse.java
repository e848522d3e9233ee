package io.sluice.broker.internal.message.admin;

import io.sluice.protocol.internal.message.MetadataResponse;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Whether each topic was created and, from version 5, with which settings. */
public record CreateTopicsResponse(int throttleTimeMs, List<Topic> topics) implements Response {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.int32(throttleTimeMs);
        out.array(topics, version);
        out.taggedFields();
    }

    public static CreateTopicsResponse readFrom(WireReader in, short version) {
        int throttleTimeMs = in.int32();
        List<Topic> topics = in.array(Topic::readFrom, version);
        in.skipTaggedFields();
        return new CreateTopicsResponse(throttleTimeMs, topics);
    }

    public record Topic(
            String name,
            UUID topicId,
            ErrorCode errorCode,
            @Nullable String errorMessage,
            int numPartitions,
            short replicationFactor,
            @Nullable List<Config> configs)
            implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.string(name);
            if (version >= 7) out.uuid(topicId);
            out.errorCode(errorCode);
            out.nullableString(errorMessage);
            if (version >= 5) out.int32(numPartitions);
            if (version >= 5) out.int16(replicationFactor);
            if (version >= 5) out.nullableArray(configs, version);
            out.taggedFields();
        }

        static Topic readFrom(WireReader in, short version) {
            String name = in.string();
            UUID topicId = version >= 7 ? in.uuid() : MetadataResponse.NO_TOPIC_ID;
            ErrorCode errorCode = in.errorCode();
            String errorMessage = in.nullableString();
            int numPartitions = version >= 5 ? in.int32() : -1;
            short replicationFactor = version >= 5 ? in.int16() : -1;
            List<Config> configs = version >= 5 ? in.nullableArray(Config::readFrom, version) : null;
            in.skipTaggedFields();
            return new Topic(name, topicId, errorCode, errorMessage, numPartitions, replicationFactor, configs);
        }
    }

    public record Config(String name, @Nullable String value, boolean readOnly, byte configSource, boolean isSensitive)
            implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.string(name);
            out.nullableString(value);
            out.bool(readOnly);
            out.int8(configSource);
            out.bool(isSensitive);
            out.taggedFields();
        }

        static Config readFrom(WireReader in, short version) {
            String name = in.string();
            String value = in.nullableString();
            boolean readOnly = in.bool();
            byte configSource = in.int8();
            boolean isSensitive = in.bool();
            in.skipTaggedFields();
            return new Config(name, value, readOnly, configSource, isSensitive);
        }
    }
}
