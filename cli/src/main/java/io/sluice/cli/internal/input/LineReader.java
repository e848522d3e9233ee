package io.sluice.cli.internal.input;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Splits a stream into lines, without decoding or copying them. The current line is {@code bytes()[start(), end())},
 * until the next call. Memory never grows beyond the limit on a line.
 */
public final class LineReader {
    private static final int READ_BYTES = 128 << 10;
    private static final long LOW_BITS = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final byte[] UTF_8_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};
    private static final byte[] UTF_16LE_MARK = {(byte) 0xFF, (byte) 0xFE};
    private static final byte[] UTF_16BE_MARK = {(byte) 0xFE, (byte) 0xFF};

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
    /** How much of the stream lies before {@link #bytes}. */
    private long passedBytes;

    private long number;
    private boolean exhausted;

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
        if (++number > 1 || !text) return true;
        inspectFirstLine();
        // A mark with nothing after it, not even a line end, is how some editors save an empty file.
        return start < unread;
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

    /** Where in the stream the current line starts. */
    public long offset() {
        return passedBytes + start;
    }

    /** Moves on to a later line whose {@link #offset} and number are known. Returns false if there is none. */
    public boolean skipTo(long offset, long lineNumber) throws IOException {
        if (offset < passedBytes + unread) return false;
        try {
            in.skipNBytes(offset - passedBytes - filled);
        } catch (EOFException shorter) {
            return false;
        }
        unread = (int) Math.min(offset - passedBytes, filled);
        passedBytes = offset - unread;
        continues = false;
        number = lineNumber - 1;
        return next();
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
                show(filled, filled, false);
                return end > start;
            }
            // The last bytes may prove to be the first of a line end.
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
            passedBytes += unread;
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

    static boolean startsWithMark(byte[] bytes, int from, int to) {
        return Bytes.startsWith(bytes, from, to, UTF_8_MARK);
    }

    private void inspectFirstLine() throws IOException {
        if (startsWithMark(bytes, start, end)) start += UTF_8_MARK.length;
        if (Bytes.startsWith(bytes, start, end, UTF_16LE_MARK) || Bytes.startsWith(bytes, start, end, UTF_16BE_MARK)) {
            throw new IOException(
                    "it starts like UTF-16 text; save it as UTF-8, or give -D '\\n' to send its bytes as they are");
        }
        boolean sawNoLineFeed = end == unread;
        if (sawNoLineFeed && Bytes.indexOf(bytes, start, end, new byte[] {'\r'}) >= 0) {
            throw new IOException(
                    "it has CR but no LF; give -D '\\r' if its lines end in CR, or -D '\\n' if it is one record");
        }
    }
}
