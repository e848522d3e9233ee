package io.sluice.compression.internal;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Adapts buffers to the libraries' decompressing streams. */
final class Streams {
    private static final int TYPICAL_RATIO = 4;
    private static final int MIN_CAPACITY_BYTES = 512;

    private Streams() {}

    static InputStream of(ByteBuffer source) {
        return new ByteArrayInputStream(source.array(), source.arrayOffset() + source.position(), source.remaining());
    }

    /** Reads to the end. Memory follows the bytes that come out, never a size that the stream claims. */
    static ByteBuffer drain(InputStream stream, int compressedBytes, int maxBytes) throws IOException {
        byte[] output = new byte[(int) Math.min(maxBytes, MIN_CAPACITY_BYTES + (long) TYPICAL_RATIO * compressedBytes)];
        int size = stream.readNBytes(output, 0, output.length);
        while (size == output.length) {
            int next = stream.read();
            if (next < 0) break;
            if (size == maxBytes) throw DecompressionException.overLimit(maxBytes);
            output = Arrays.copyOf(output, (int) Math.min(maxBytes, 2L * size));
            output[size++] = (byte) next;
            size += stream.readNBytes(output, size, output.length - size);
        }
        return ByteBuffer.wrap(output, 0, size);
    }
}
