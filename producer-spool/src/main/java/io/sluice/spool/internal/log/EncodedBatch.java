package io.sluice.spool.internal.log;

import io.sluice.spool.internal.format.BatchShape;
import java.nio.ByteBuffer;
import java.util.List;

/** Records as they lie in the spool and as they go to a broker: encoded, and compressed if they are to be. */
public record EncodedBatch(BatchShape shape, List<ByteBuffer> body) {
    public int bodyBytes() {
        int bytes = 0;
        for (ByteBuffer part : body) bytes += part.remaining();
        return bytes;
    }
}
