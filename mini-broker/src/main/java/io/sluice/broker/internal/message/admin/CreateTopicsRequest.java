package io.sluice.broker.internal.message.admin;

import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Creates topics. */
public record CreateTopicsRequest(List<Topic> topics, int timeoutMs, boolean validateOnly)
        implements Request<CreateTopicsResponse> {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.array(topics, version);
        out.int32(timeoutMs);
        out.bool(validateOnly);
        out.taggedFields();
    }

    public static CreateTopicsRequest readFrom(WireReader in, short version) {
        List<Topic> topics = in.array(Topic::readFrom, version);
        int timeoutMs = in.int32();
        boolean validateOnly = in.bool();
        in.skipTaggedFields();
        return new CreateTopicsRequest(topics, timeoutMs, validateOnly);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.CREATE_TOPICS;
    }

    @Override
    public CreateTopicsResponse readResponse(WireReader in, short version) {
        return CreateTopicsResponse.readFrom(in, version);
    }

    /** A count of -1 leaves the choice to the assignments or to the broker. */
    public record Topic(
            String name, int numPartitions, short replicationFactor, List<Assignment> assignments, List<Config> configs)
            implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.string(name);
            out.int32(numPartitions);
            out.int16(replicationFactor);
            out.array(assignments, version);
            out.array(configs, version);
            out.taggedFields();
        }

        static Topic readFrom(WireReader in, short version) {
            String name = in.string();
            int numPartitions = in.int32();
            short replicationFactor = in.int16();
            List<Assignment> assignments = in.array(Assignment::readFrom, version);
            List<Config> configs = in.array(Config::readFrom, version);
            in.skipTaggedFields();
            return new Topic(name, numPartitions, replicationFactor, assignments, configs);
        }
    }

    public record Assignment(int partitionIndex, List<Integer> brokerIds) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.int32(partitionIndex);
            out.int32Array(brokerIds);
            out.taggedFields();
        }

        static Assignment readFrom(WireReader in, short version) {
            int partitionIndex = in.int32();
            List<Integer> brokerIds = in.int32Array();
            in.skipTaggedFields();
            return new Assignment(partitionIndex, brokerIds);
        }
    }

    public record Config(String name, @Nullable String value) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.string(name);
            out.nullableString(value);
            out.taggedFields();
        }

        static Config readFrom(WireReader in, short version) {
            String name = in.string();
            String value = in.nullableString();
            in.skipTaggedFields();
            return new Config(name, value);
        }
    }
}
