package io.sluice.protocol.internal.net;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Set;

/** A frame announced an impossible length. Usually the peer is speaking another protocol. */
public final class FrameSizeException extends IOException {
    private static final long serialVersionUID = 1L;

    private static final Set<String> HTTP_OPENINGS =
            Set.of("HTTP", "GET ", "HEAD", "POST", "PUT ", "OPTI", "CONN", "PRI ");

    private final int announcedBytes;

    FrameSizeException(int announcedBytes, int maxFrameBytes) {
        super("A frame announces %d bytes (hex %08x); the limit is %d"
                .formatted(announcedBytes, announcedBytes, maxFrameBytes));
        this.announcedBytes = announcedBytes;
    }

    public int announcedBytes() {
        return announcedBytes;
    }

    /** The four bytes that were taken for a length. */
    public byte[] firstBytes() {
        return ByteBuffer.allocate(Integer.BYTES).putInt(announcedBytes).array();
    }

    /** Whether they open a TLS alert (21) or handshake (22) record, of major version 3. */
    public boolean looksLikeTls() {
        byte[] first = firstBytes();
        return (first[0] == 21 || first[0] == 22) && first[1] == 3;
    }

    public boolean looksLikeHttp() {
        return HTTP_OPENINGS.contains(new String(firstBytes(), StandardCharsets.US_ASCII));
    }
}
