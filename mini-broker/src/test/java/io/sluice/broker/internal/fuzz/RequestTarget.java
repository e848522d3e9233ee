package io.sluice.broker.internal.fuzz;

import io.sluice.broker.internal.message.dispatch.Requests;
import io.sluice.protocol.internal.message.Frames;
import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.RequestHeader;
import io.sluice.protocol.internal.wire.MalformedMessageException;
import java.nio.ByteBuffer;

/** Any frame is either malformed or a request that survives being written and read again. */
final class RequestTarget {
    private RequestTarget() {}

    static void check(byte[] input) {
        ByteBuffer rewritten;
        try {
            rewritten = rewrite(ByteBuffer.wrap(input));
        } catch (MalformedMessageException refused) {
            return;
        }
        if (!rewrite(rewritten.duplicate()).equals(rewritten)) throw new AssertionError("The request changed");
    }

    private static ByteBuffer rewrite(ByteBuffer frame) {
        RequestHeader header = Frames.readRequestHeader(frame);
        Request<?> request = Requests.read(header, frame);
        return Frames.asReceived(Frames.request(request, header.version(), header.correlationId(), header.clientId()));
    }
}
