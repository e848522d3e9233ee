package io.sluice.compression.internal;

import java.nio.ByteBuffer;

/** The codec {@code none}. */
final class Uncompressed implements Compressor {
    @Override
    public int maxCompressedBytes(int sourceBytes) {
        return sourceBytes;
    }

    @Override
    public int compress(byte[] source, int sourceOffset, int sourceBytes, byte[] target, int targetOffset) {
        System.arraycopy(source, sourceOffset, target, targetOffset, sourceBytes);
        return sourceBytes;
    }

    static ByteBuffer decompress(ByteBuffer source, int maxBytes) {
        if (source.remaining() > maxBytes) throw DecompressionException.overLimit(maxBytes);
        return source;
    }
}
