package io.sluice.broker.internal.message.admin;

import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;

/** Deletes topics by name. */
public record DeleteTopicsRequest(List<String> topicNames, int timeoutMs) implements Request<DeleteTopicsResponse> {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.stringArray(topicNames);
        out.int32(timeoutMs);
        out.taggedFields();
    }

    public static DeleteTopicsRequest readFrom(WireReader in, short version) {
        List<String> topicNames = in.stringArray();
        int timeoutMs = in.int32();
        in.skipTaggedFields();
        return new DeleteTopicsRequest(topicNames, timeoutMs);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.DELETE_TOPICS;
    }

    @Override
    public DeleteTopicsResponse readResponse(WireReader in, short version) {
        return DeleteTopicsResponse.readFrom(in, version);
    }
}
