package io.sluice.broker.internal.message.group;

import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;

/** Whether each group was deleted. */
public record DeleteGroupsResponse(int throttleTimeMs, List<Result> results) implements Response {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.int32(throttleTimeMs);
        out.array(results, version);
        out.taggedFields();
    }

    public static DeleteGroupsResponse readFrom(WireReader in, short version) {
        int throttleTimeMs = in.int32();
        List<Result> results = in.array(Result::readFrom, version);
        in.skipTaggedFields();
        return new DeleteGroupsResponse(throttleTimeMs, results);
    }

    public record Result(String groupId, ErrorCode errorCode) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.string(groupId);
            out.errorCode(errorCode);
            out.taggedFields();
        }

        static Result readFrom(WireReader in, short version) {
            String groupId = in.string();
            ErrorCode errorCode = in.errorCode();
            in.skipTaggedFields();
            return new Result(groupId, errorCode);
        }
    }
}
