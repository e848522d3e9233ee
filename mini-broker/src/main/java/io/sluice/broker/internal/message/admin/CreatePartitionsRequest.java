package io.sluice.broker.internal.message.admin;

import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Grows topics to a new count of partitions. */
public record CreatePartitionsRequest(List<Topic> topics, int timeoutMs, boolean validateOnly)
        implements Request<CreatePartitionsResponse> {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.array(topics, version);
        out.int32(timeoutMs);
        out.bool(validateOnly);
        out.taggedFields();
    }

    public static CreatePartitionsRequest readFrom(WireReader in, short version) {
        List<Topic> topics = in.array(Topic::readFrom, version);
        int timeoutMs = in.int32();
        boolean validateOnly = in.bool();
        in.skipTaggedFields();
        return new CreatePartitionsRequest(topics, timeoutMs, validateOnly);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.CREATE_PARTITIONS;
    }

    @Override
    public CreatePartitionsResponse readResponse(WireReader in, short version) {
        return CreatePartitionsResponse.readFrom(in, version);
    }

    public record Topic(String name, int count, @Nullable List<Assignment> assignments) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.string(name);
            out.int32(count);
            out.nullableArray(assignments, version);
            out.taggedFields();
        }

        static Topic readFrom(WireReader in, short version) {
            String name = in.string();
            int count = in.int32();
            List<Assignment> assignments = in.nullableArray(Assignment::readFrom, version);
            in.skipTaggedFields();
            return new Topic(name, count, assignments);
        }
    }

    public record Assignment(List<Integer> brokerIds) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.int32Array(brokerIds);
            out.taggedFields();
        }

        static Assignment readFrom(WireReader in, short version) {
            List<Integer> brokerIds = in.int32Array();
            in.skipTaggedFields();
            return new Assignment(brokerIds);
        }
    }
}
