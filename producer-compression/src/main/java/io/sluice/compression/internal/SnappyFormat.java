package io.sluice.compression.internal;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.xerial.snappy.Snappy;
import org.xerial.snappy.SnappyError;

/** snappy-java's framing: a header, then raw blocks behind their lengths. librdkafka sends one bare block instead. */
final class SnappyFormat implements Compressor {
    /** Magic, version 1, readable by version 1. */
    private static final byte[] HEADER = {(byte) 0x82, 'S', 'N', 'A', 'P', 'P', 'Y', 0, 0, 0, 0, 1, 0, 0, 0, 1};

    private static final int MAGIC_BYTES = 8;
    private static final int BLOCK_BYTES = 32 * 1024;

    /** The densest element is a 3-byte copy of 64 bytes. */
    private static final int MAX_RATIO = 22;

    SnappyFormat() {
        loadNativeCode();
    }

    /** snappy-java has an error class of its own for what the other libraries report as a linkage error. */
    private static void loadNativeCode() {
        try {
            Snappy.maxCompressedLength(0);
        } catch (SnappyError e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    @Override
    public int maxCompressedBytes(int sourceBytes) {
        // Snappy's bound for a block of n bytes is 32 + n + n / 6.
        long blocks = sourceBytes / BLOCK_BYTES + 1L;
        return Math.toIntExact(HEADER.length + blocks * (Integer.BYTES + 32) + sourceBytes + sourceBytes / 6);
    }

    @Override
    public int compress(byte[] source, int sourceOffset, int sourceBytes, byte[] target, int targetOffset) {
        // The native code checks neither range.
        Objects.checkFromIndexSize(sourceOffset, sourceBytes, source.length);
        Objects.checkFromIndexSize(targetOffset, maxCompressedBytes(sourceBytes), target.length);
        System.arraycopy(HEADER, 0, target, targetOffset, HEADER.length);
        int position = targetOffset + HEADER.length;
        try {
            for (int done = 0; done < sourceBytes; done += BLOCK_BYTES) {
                int blockBytes = Math.min(BLOCK_BYTES, sourceBytes - done);
                int size = Snappy.compress(source, sourceOffset + done, blockBytes, target, position + Integer.BYTES);
                Ints.putBigEndian(target, position, size);
                position += Integer.BYTES + size;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return position - targetOffset;
    }

    static ByteBuffer decompress(ByteBuffer source, int maxBytes) throws IOException {
        loadNativeCode();
        long totalBytes = 0;
        for (Blocks blocks = new Blocks(source); blocks.next(); ) {
            totalBytes += blocks.uncompressedBytes();
            if (totalBytes > maxBytes) throw DecompressionException.overLimit(maxBytes);
        }
        byte[] output = new byte[(int) totalBytes];
        int position = 0;
        for (Blocks blocks = new Blocks(source); blocks.next(); ) {
            position += blocks.uncompressInto(output, position);
        }
        return ByteBuffer.wrap(output);
    }

    /** Walks the raw blocks of either form. */
    private static final class Blocks {
        private final ByteBuffer rest;
        private final boolean framed;
        private int offset;
        private int size;

        Blocks(ByteBuffer source) {
            rest = source.slice();
            framed = rest.remaining() >= HEADER.length
                    && rest.slice(0, MAGIC_BYTES).equals(ByteBuffer.wrap(HEADER, 0, MAGIC_BYTES));
            if (framed) rest.position(HEADER.length);
        }

        boolean next() throws IOException {
            if (!rest.hasRemaining()) return false;
            if (framed && rest.remaining() < Integer.BYTES) throw new EOFException("a block's length is cut short");
            size = framed ? rest.getInt() : rest.remaining();
            if (size <= 0 || size > rest.remaining()) {
                throw new EOFException("a block claims " + size + " bytes where " + rest.remaining() + " remain");
            }
            offset = rest.arrayOffset() + rest.position();
            rest.position(rest.position() + size);
            return true;
        }

        int uncompressedBytes() throws IOException {
            int claimed = Snappy.uncompressedLength(rest.array(), offset, size);
            if (claimed < 0 || claimed > (long) size * MAX_RATIO) {
                throw new IOException("a block of " + size + " bytes cannot hold the " + claimed + " that it claims");
            }
            return claimed;
        }

        int uncompressInto(byte[] output, int position) throws IOException {
            return Snappy.uncompress(rest.array(), offset, size, output, position);
        }
    }
}
