package io.sluice.broker.internal.message.admin;

import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Whether each topic was deleted. */
public record DeleteTopicsResponse(int throttleTimeMs, List<Result> responses) implements Response {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.int32(throttleTimeMs);
        out.array(responses, version);
        out.taggedFields();
    }

    public static DeleteTopicsResponse readFrom(WireReader in, short version) {
        int throttleTimeMs = in.int32();
        List<Result> responses = in.array(Result::readFrom, version);
        in.skipTaggedFields();
        return new DeleteTopicsResponse(throttleTimeMs, responses);
    }

    public record Result(
            String name, ErrorCode errorCode, @Nullable String errorMessage) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.string(name);
            out.errorCode(errorCode);
            if (version >= 5) out.nullableString(errorMessage);
            out.taggedFields();
        }

        static Result readFrom(WireReader in, short version) {
            String name = in.string();
            ErrorCode errorCode = in.errorCode();
            String errorMessage = version >= 5 ? in.nullableString() : null;
            in.skipTaggedFields();
            return new Result(name, errorCode, errorMessage);
        }
    }
}
