package io.sluice.broker.internal.message.admin;

import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Whether each resource was changed. */
public record IncrementalAlterConfigsResponse(int throttleTimeMs, List<Result> responses) implements Response {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.int32(throttleTimeMs);
        out.array(responses, version);
        out.taggedFields();
    }

    public static IncrementalAlterConfigsResponse readFrom(WireReader in, short version) {
        int throttleTimeMs = in.int32();
        List<Result> responses = in.array(Result::readFrom, version);
        in.skipTaggedFields();
        return new IncrementalAlterConfigsResponse(throttleTimeMs, responses);
    }

    public record Result(ErrorCode errorCode, @Nullable String errorMessage, byte resourceType, String resourceName)
            implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.errorCode(errorCode);
            out.nullableString(errorMessage);
            out.int8(resourceType);
            out.string(resourceName);
            out.taggedFields();
        }

        static Result readFrom(WireReader in, short version) {
            ErrorCode errorCode = in.errorCode();
            String errorMessage = in.nullableString();
            byte resourceType = in.int8();
            String resourceName = in.string();
            in.skipTaggedFields();
            return new Result(errorCode, errorMessage, resourceType, resourceName);
        }
    }
}
