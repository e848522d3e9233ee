package io.sluice.compression.internal;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.zip.CRC32;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;

/** One RFC 1952 member. The header and trailer are written here because the JDK's stream cannot be reused. */
final class GzipFormat implements Compressor {
    /** Magic, deflate, no flags, no time, no hints, unknown operating system. */
    private static final byte[] HEADER = {0x1f, (byte) 0x8b, 8, 0, 0, 0, 0, 0, 0, (byte) 0xff};

    private static final int TRAILER_BYTES = 8;
    private static final int READ_BUFFER_BYTES = 8192;

    private final Deflater deflater;
    private final CRC32 checksum = new CRC32();

    GzipFormat(int level) {
        deflater = new Deflater(level, /* nowrap= */ true);
    }

    @Override
    public int maxCompressedBytes(int sourceBytes) {
        // At worst deflate spends nine bits on a byte, and a little on each block.
        return Math.toIntExact(HEADER.length + (long) sourceBytes + sourceBytes / 7 + 16 + TRAILER_BYTES);
    }

    @Override
    public int compress(byte[] source, int sourceOffset, int sourceBytes, byte[] target, int targetOffset) {
        System.arraycopy(HEADER, 0, target, targetOffset, HEADER.length);
        int position = targetOffset + HEADER.length;
        try {
            deflater.setInput(source, sourceOffset, sourceBytes);
            deflater.finish();
            while (!deflater.finished()) {
                Objects.checkIndex(position, target.length);
                position += deflater.deflate(target, position, target.length - position);
            }
        } finally {
            deflater.reset();
        }
        checksum.reset();
        checksum.update(source, sourceOffset, sourceBytes);
        Ints.putLittleEndian(target, position, (int) checksum.getValue());
        Ints.putLittleEndian(target, position + Integer.BYTES, sourceBytes);
        return position + TRAILER_BYTES - targetOffset;
    }

    @Override
    public void close() {
        deflater.end();
    }

    static ByteBuffer decompress(ByteBuffer source, int maxBytes) throws IOException {
        try (InputStream stream = new ShallowGzipStream(Streams.of(source))) {
            return Streams.drain(stream, source.remaining(), maxBytes);
        }
    }

    /** The JDK's stream calls itself once for each empty member, so a long run of them would overflow the stack. */
    private static final class ShallowGzipStream extends GZIPInputStream {
        private static final int MAX_EMPTY_MEMBERS = 100;

        private int depth;

        ShallowGzipStream(InputStream source) throws IOException {
            super(source, READ_BUFFER_BYTES);
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            if (depth > MAX_EMPTY_MEMBERS) {
                throw new IOException("over " + MAX_EMPTY_MEMBERS + " empty members in a row");
            }
            depth++;
            try {
                return super.read(target, offset, length);
            } finally {
                depth--;
            }
        }
    }
}
