package io.sluice.broker.internal.fuzz;

import io.sluice.broker.internal.message.dispatch.Requests;
import io.sluice.protocol.internal.message.Frames;
import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.RequestHeader;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.MalformedMessageException;
import java.nio.ByteBuffer;

/** The same for responses. The input is a request's frame followed by its response's. */
final class ResponseTarget {
    private ResponseTarget() {}

    static void check(byte[] input) {
        ByteBuffer frames = ByteBuffer.wrap(input);
        RequestHeader header;
        Request<?> request;
        ByteBuffer rewritten;
        try {
            header = Frames.readRequestHeader(frames);
            request = Requests.read(header, frames);
            rewritten = rewrite(header, request, frames);
        } catch (MalformedMessageException refused) {
            return;
        }
        if (!rewrite(header, request, rewritten.duplicate()).equals(rewritten)) {
            throw new AssertionError("The response changed");
        }
    }

    private static ByteBuffer rewrite(RequestHeader header, Request<?> request, ByteBuffer frame) {
        Response response = Frames.readResponse(request, header.version(), header.correlationId(), frame);
        return Frames.asReceived(Frames.response(header, response));
    }
}
