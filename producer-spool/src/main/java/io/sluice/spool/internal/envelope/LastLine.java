package io.sluice.spool.internal.envelope;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Examines the end of a file of envelopes before more are added to it. */
public final class LastLine {
    private static final int BLOCK_BYTES = 64 * 1024;

    /** A file that can be read at any offset. */
    public interface Contents {
        /** Fills the buffer, which is backed by an array. */
        void read(long offset, ByteBuffer into) throws IOException;
    }

    private LastLine() {}

    /** The offset after the last line feed, which is the file's size if it ends in one. */
    public static long start(Contents file, long size) throws IOException {
        for (long end = size; end > 0; end -= BLOCK_BYTES) {
            ByteBuffer block = ByteBuffer.allocate((int) Math.min(end, BLOCK_BYTES));
            long start = end - block.capacity();
            file.read(start, block);
            for (int i = block.position() - 1; i >= 0; i--) {
                if (block.get(i) == '\n') return start + i + 1;
            }
        }
        return 0;
    }

    /**
     * The file's size without a line that a crash left unfinished. A line that lacks only its line feed, as an editor
     * may save it, counts as finished. Its last byte cannot tell the two apart, since a payload may hold a brace too.
     */
    public static long sizeWithoutTornLine(Contents file, long size) throws IOException {
        long start = start(file, size);
        JsonNesting nesting = new JsonNesting();
        for (long offset = start; offset < size; offset += BLOCK_BYTES) {
            ByteBuffer block = ByteBuffer.allocate((int) Math.min(size - offset, BLOCK_BYTES));
            file.read(offset, block);
            for (byte next : block.array()) {
                // After a power loss, a file system may show zeros where the data never arrived. JSON has none.
                if (next == 0) return start;
                nesting.follow(next);
            }
        }
        return nesting.depth() > 0 ? start : size;
    }
}
