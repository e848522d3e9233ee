package io.sluice.broker.internal.message.group;

import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.TopicPartitions;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a group's positions; null topics means all of them. */
public record OffsetFetchRequest(String groupId, @Nullable List<TopicPartitions> topics, boolean requireStable)
        implements Request<OffsetFetchResponse> {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.string(groupId);
        out.nullableArray(topics, version);
        if (version >= 7) out.bool(requireStable);
        out.taggedFields();
    }

    public static OffsetFetchRequest readFrom(WireReader in, short version) {
        String groupId = in.string();
        List<TopicPartitions> topics = in.nullableArray(TopicPartitions::readFrom, version);
        boolean requireStable = version >= 7 && in.bool();
        in.skipTaggedFields();
        return new OffsetFetchRequest(groupId, topics, requireStable);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.OFFSET_FETCH;
    }

    @Override
    public OffsetFetchResponse readResponse(WireReader in, short version) {
        return OffsetFetchResponse.readFrom(in, version);
    }
}
