package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Asks about the brokers and some topics. Null topics means all; an empty list means none, which version 0 cannot say. */
public record MetadataRequest(
        @Nullable List<Topic> topics,
        boolean allowAutoTopicCreation,
        boolean includeClusterAuthorizedOperations,
        boolean includeTopicAuthorizedOperations)
        implements Request<MetadataResponse> {

    public static MetadataRequest forTopics(List<String> names, boolean allowAutoTopicCreation) {
        List<Topic> topics = new ArrayList<>(names.size());
        for (String name : names) {
            topics.add(new Topic(MetadataResponse.NO_TOPIC_ID, name));
        }
        return new MetadataRequest(topics, allowAutoTopicCreation, false, false);
    }

    @Override
    public void writeTo(WireWriter out, short version) {
        out.nullableArray(version == 0 && topics == null ? List.of() : topics, version);
        if (version >= 4) out.bool(allowAutoTopicCreation);
        if (version >= 8 && version <= 10) out.bool(includeClusterAuthorizedOperations);
        if (version >= 8) out.bool(includeTopicAuthorizedOperations);
        out.taggedFields();
    }

    public static MetadataRequest readFrom(WireReader in, short version) {
        List<Topic> topics = in.nullableArray(Topic::readFrom, version);
        if (version == 0 && topics != null && topics.isEmpty()) topics = null;
        boolean allowAutoTopicCreation = version < 4 || in.bool();
        boolean includeClusterOperations = version >= 8 && version <= 10 && in.bool();
        boolean includeTopicOperations = version >= 8 && in.bool();
        in.skipTaggedFields();
        return new MetadataRequest(topics, allowAutoTopicCreation, includeClusterOperations, includeTopicOperations);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.METADATA;
    }

    @Override
    public MetadataResponse readResponse(WireReader in, short version) {
        return MetadataResponse.readFrom(in, version);
    }

    /** A topic by name or, from version 10 and with a null name, by id. */
    public record Topic(UUID topicId, @Nullable String name) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            if (version >= 10) out.uuid(topicId);
            out.nullableString(name);
            out.taggedFields();
        }

        static Topic readFrom(WireReader in, short version) {
            UUID topicId = version >= 10 ? in.uuid() : MetadataResponse.NO_TOPIC_ID;
            String name = version >= 10 ? in.nullableString() : in.string();
            in.skipTaggedFields();
            return new Topic(topicId, name);
        }
    }
}
