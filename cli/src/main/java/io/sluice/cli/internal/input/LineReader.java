package io.sluice.cli.internal.input;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import org.jspecify.annotations.Nullable;

/**
 * Splits a stream into lines, without decoding or copying them. The current line is {@code bytes()[start(), end())},
 * until the next call. Memory never grows beyond the limit on a line.
 */
public final class LineReader {
    private static final int READ_BYTES = 128 << 10;
    private static final long LOW_BITS = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;

    private final InputStream in;
    private final byte[] delimiter;
    private final boolean text;
    private final int maxLineBytes;

    private byte[] bytes = new byte[READ_BYTES];
    private ByteBuffer words = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    private int start;
    private int end;
    private int unread;
    private int filled;
    private long number;
    private boolean exhausted;
    private @Nullable Checksum checksum;

    /** The bytes in view are only a piece of a line that is too long. */
    private boolean continues;

    LineReader(InputStream in, Framing framing, int maxLineBytes) {
        this.in = in;
        this.delimiter = framing.delimiter();
        this.text = framing.isText();
        this.maxLineBytes = maxLineBytes;
    }

    /**
     * Moves to the next line, and returns false if there is none.
     *
     * @throws IOException also if the input cannot be split into lines as it is
     */
    public boolean next() throws IOException {
        while (continues) advance();
        if (!advance()) return false;
        if (++number == 1 && text) refuseBareCarriageReturns();
        return true;
    }

    /** After {@link #next} has failed, moves to the start of a line that it had taken in. Returns false if there is none. */
    public boolean nextUnfinished() {
        show(filled, filled, false);
        number++;
        return end > start;
    }

    public byte[] bytes() {
        return bytes;
    }

    public int start() {
        return start;
    }

    public int end() {
        return end;
    }

    /** Counted from 1. */
    public long number() {
        return number;
    }

    /** Moves on to the line with this number, or to the last one. */
    public void skipThrough(long lineNumber) throws IOException {
        boolean hasMore = true;
        while (hasMore && number < lineNumber) hasMore = next();
    }

    /** Call it before the first line is read. */
    public LineReader keepingChecksum() {
        checksum = new CRC32C();
        return this;
    }

    /**
     * The CRC-32C of all lines so far, each followed by the delimiter whether it had one or not. Of a line that is too
     * long, this reads the rest.
     */
    public long checksum() throws IOException {
        while (continues) advance();
        return Objects.requireNonNull(checksum).getValue();
    }

    /** Whether the input ends within the current line, before any delimiter. */
    public boolean lacksDelimiter() {
        return !continues && end == unread;
    }

    /** If so, only {@link #stream} gives all of the line. */
    public boolean isTooLong() {
        return continues || end - start > maxLineBytes;
    }

    /** The current line, however long. It can be read once. */
    public InputStream stream() {
        return new InputStream() {
            @Override
            public int read() throws IOException {
                return hasMoreOfLine() ? bytes[start++] & 0xFF : -1;
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                if (!hasMoreOfLine()) return -1;
                int count = Math.min(length, end - start);
                System.arraycopy(bytes, start, into, offset, count);
                start += count;
                return count;
            }
        };
    }

    private boolean hasMoreOfLine() throws IOException {
        while (start == end && continues) advance();
        return start < end;
    }

    private boolean advance() throws IOException {
        int searched = 0;
        while (true) {
            int at = findDelimiter(unread + searched);
            if (at >= 0) {
                show(text && at > unread && bytes[at - 1] == '\r' ? at - 1 : at, at + delimiter.length, false);
                return true;
            }
            if (exhausted) {
                if (unread == filled && !continues) return false;
                show(filled, filled, false);
                return true;
            }
            // The last bytes may be the start of a delimiter, so they are searched again.
            searched = Math.max(0, filled - unread - delimiter.length);
            if (searched > maxLineBytes) {
                show(unread + searched, unread + searched, true);
                return true;
            }
            fill();
        }
    }

    private void show(int lineEnd, int nextStart, boolean onlyPiece) {
        start = unread;
        end = lineEnd;
        unread = nextStart;
        continues = onlyPiece;
        if (checksum == null) return;
        checksum.update(bytes, start, end - start);
        if (!onlyPiece) checksum.update(delimiter);
    }

    private int findDelimiter(int from) {
        if (delimiter.length != 1) return delimiter.length == 0 ? -1 : Bytes.indexOf(bytes, from, filled, delimiter);
        // Eight bytes at a time: a byte that matches becomes zero, and subtracting one from zero sets its high bit.
        long pattern = (delimiter[0] & 0xFFL) * LOW_BITS;
        int at = from;
        for (; at <= filled - Long.BYTES; at += Long.BYTES) {
            long word = words.getLong(at) ^ pattern;
            long matches = (word - LOW_BITS) & ~word & HIGH_BITS;
            if (matches != 0) return at + Long.numberOfTrailingZeros(matches) / Byte.SIZE;
        }
        return Bytes.indexOf(bytes, at, filled, delimiter);
    }

    private void fill() throws IOException {
        if (unread > 0) {
            System.arraycopy(bytes, unread, bytes, 0, filled - unread);
            filled -= unread;
            unread = 0;
        }
        if (filled == bytes.length) {
            bytes = Arrays.copyOf(bytes, (int) Math.min(2L * filled, (long) maxLineBytes + READ_BYTES));
            words = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        }
        int count = in.read(bytes, filled, Math.min(READ_BYTES, bytes.length - filled));
        if (count < 0) {
            exhausted = true;
        } else {
            filled += count;
        }
    }

    private void refuseBareCarriageReturns() throws IOException {
        boolean sawNoLineFeed = end == unread;
        if (sawNoLineFeed && Bytes.indexOf(bytes, start, end, new byte[] {'\r'}) >= 0) {
            throw new IOException(
                    "it has CR but no LF; give -D '\\r' if its lines end in CR, or -D '\\n' if it is one record");
        }
    }
}
