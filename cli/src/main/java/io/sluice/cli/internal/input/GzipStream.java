package io.sluice.cli.internal.input;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/**
 * Reads every member of a gzip file, or fails. The JDK's class alone ends without an error where a pipe is empty
 * between two members, and at whatever is not the whole header of another one.
 */
final class GzipStream extends GZIPInputStream {
    private static final int READ_BYTES = 32 << 10;
    private static final int TRAILER_BYTES = 8;

    private final Compressed compressed;

    static InputStream of(InputStream in) throws IOException {
        try {
            return new GzipStream(new Compressed(in));
        } catch (EOFException | ZipException e) {
            throw explain(e);
        }
    }

    private GzipStream(Compressed compressed) throws IOException {
        super(compressed, READ_BYTES);
        this.compressed = compressed;
    }

    @Override
    protected void fill() throws IOException {
        super.fill();
        compressed.bytesSinceFill = 0;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        int count;
        try {
            count = super.read(into, offset, length);
        } catch (EOFException | ZipException e) {
            throw explain(e);
        }
        if (count >= 0) return count;
        if (inf.getRemaining() + compressed.bytesSinceFill > TRAILER_BYTES || compressed.read() >= 0) {
            throw new IOException(
                    "its gzip data is followed by something else; if files were joined, name each of them");
        }
        return -1;
    }

    private static IOException explain(IOException failure) {
        return new IOException(
                failure instanceof EOFException
                        ? "its gzip data is cut short; is the file still being written or copied?"
                        : "its gzip data is damaged, so the lines before this one may be wrong too: "
                                + failure.getMessage(),
                failure);
    }

    private static final class Compressed extends BlockStream {
        long bytesSinceFill;

        Compressed(InputStream in) {
            super(in);
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            int count = in.read(into, offset, length);
            bytesSinceFill += Math.max(count, 0);
            return count;
        }

        /** Makes the JDK's class wait for another member. */
        @Override
        public int available() {
            return 1;
        }
    }
}
