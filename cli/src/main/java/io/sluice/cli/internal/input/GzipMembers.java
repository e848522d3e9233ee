package io.sluice.cli.internal.input;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Unpacks gzip with commons-compress, and returns text as soon as it is unpacked. The library alone reads on until the
 * caller's array is full. That would hold lines back on a quiet pipe, and lose the last ones before a damaged place.
 */
final class GzipMembers extends BlockStream {
    private final Compressed compressed;
    private @Nullable GzipCompressorInputStream member;
    private long bytesGivenOfMember;
    private @Nullable IOException failure;

    GzipMembers(BufferedInputStream in) {
        super(in);
        compressed = new Compressed(in);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        while (bytesNotGiven() == 0) {
            if (failure != null) throw failure;
            try {
                if (member == null) member = nextMember();
                if (member == null) return -1;
                if (member.read(into, offset, length) < 0) {
                    member = null;
                    bytesGivenOfMember = 0;
                }
            } catch (WouldWait ignored) {
                // The text that was unpacked so far is in the array, and the library can go on from here.
            } catch (IOException e) {
                failure = explain(e);
            }
        }
        int count = bytesNotGiven();
        bytesGivenOfMember += count;
        return count;
    }

    private int bytesNotGiven() {
        return member == null ? 0 : (int) (member.getBytesRead() - bytesGivenOfMember);
    }

    private @Nullable GzipCompressorInputStream nextMember() throws IOException {
        compressed.mark(1);
        if (compressed.read() < 0) return null;
        compressed.reset();
        return new GzipCompressorInputStream(compressed);
    }

    private IOException explain(IOException cause) {
        if (cause instanceof ClosedChannelException) return cause;
        if (cause instanceof EOFException || compressed.hasEnded) {
            return new IOException("its gzip data is cut short; is the file still being written or copied?", cause);
        }
        return new IOException(
                member == null
                        ? "its gzip data is followed by something else; if files were joined, name each of them"
                        : "its gzip data is damaged, so the lines before this one may be wrong too: "
                                + cause.getMessage(),
                cause);
    }

    @Override
    public void close() throws IOException {
        if (member != null) member.close();
        super.close();
    }

    /** The library's input. It reads a block only between two steps of inflating, and headers and trailers by the byte. */
    private final class Compressed extends FilterInputStream {
        boolean hasEnded;

        Compressed(BufferedInputStream in) {
            super(in);
        }

        @Override
        public int read() throws IOException {
            int next = in.read();
            hasEnded = next < 0;
            return next;
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            if (bytesNotGiven() > 0 && in.available() == 0) throw new WouldWait();
            return in.read(into, offset, length);
        }
    }

    private static final class WouldWait extends IOException {
        private static final long serialVersionUID = 1L;
    }
}
