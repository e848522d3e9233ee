package io.sluice.cli.internal.input;

import io.sluice.spool.internal.envelope.JsonNesting;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a JSON array of any length into one line per item, without the spaces between tokens. It follows only strings
 * and brackets: whether an item is JSON is found when its line is parsed, so a bad item fails alone.
 */
final class JsonArrayLines extends BlockStream {
    private final JsonNesting nesting = new JsonNesting();
    private final byte[] block = new byte[64 << 10];
    private int position;
    private int filled;
    /** The last byte that was given out. */
    private int previous = '\n';

    private boolean spaceSkipped;
    /** Thrown once the items before it have been read. */
    private @Nullable IOException failure;

    JsonArrayLines(InputStream in) {
        super(in);
    }

    /**
     * Whether the input is an array of records rather than JSON Lines whose first record is an array. It is if the array
     * does not end on its line, or if it holds objects and is all there is.
     */
    static boolean isArray(BufferedInputStream in, int maxLineBytes) throws IOException {
        in.mark(maxLineBytes + 1);
        boolean isArray = isArray(new Opening(in, maxLineBytes));
        in.reset();
        in.mark(0); // or the buffer would grow to hold all that the first mark allowed
        return isArray;
    }

    private static boolean isArray(Opening opening) {
        if (opening.nextAfterSpaces() != '[') return false;
        opening.hasLineFeed = false;
        int firstOfItem = opening.nextAfterSpaces();
        JsonNesting nesting = new JsonNesting();
        nesting.follow('[');
        for (int next = firstOfItem; ; next = opening.next()) {
            if (opening.hasLineFeed || opening.bytesLeft == 0) return opensItem(firstOfItem);
            if (next < 0) return firstOfItem == '{';
            nesting.follow(next);
            if (nesting.depth() == 0) break;
        }
        return (firstOfItem == '{' || firstOfItem == ']') && opening.nextAfterSpaces() < 0 && opening.bytesLeft > 0;
    }

    private static boolean opensItem(int b) {
        return "{[]\"-0123456789tfn".indexOf(b) >= 0;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        int count = 0;
        while (count < length && failure == null) {
            if (position == filled) {
                if (count > 0) break;
                if (!fill()) return -1;
            }
            int b = block[position] & 0xFF;
            if (spaceSkipped && isInWord(previous) && isInWord(b)) {
                b = ' '; // or 1 2 would become 12
                spaceSkipped = false;
            } else {
                position++;
                b = translate(b);
            }
            if (b >= 0) {
                into[offset + count++] = (byte) b;
                previous = b;
            }
        }
        if (count == 0 && failure != null) throw failure;
        return count;
    }

    private boolean fill() throws IOException {
        int count = in.read(block, 0, block.length);
        if (count < 0 && nesting.depth() > 0) {
            throw new IOException("its JSON array is cut short, or a bracket is missing");
        }
        position = 0;
        filled = Math.max(count, 0);
        return count >= 0;
    }

    /** The byte to give out for this one, or -1 for none. */
    private int translate(int b) {
        boolean inString = nesting.isInString();
        int depth = nesting.depth();
        nesting.follow(b);
        spaceSkipped = !inString && isSpace(b);
        if (inString) return b == '\n' ? fail("a string in its JSON array does not end on its line") : b;
        if (spaceSkipped) return -1;
        if (depth == 0) return b == '[' ? -1 : fail("its JSON array is followed by something else");
        if (depth == 1 && b == '}') return fail("its JSON array has a } too many");
        boolean endsItem = depth == 1 && (b == ',' || b == ']');
        if (!endsItem) return b;
        return previous == '\n' ? -1 : '\n';
    }

    private int fail(String cause) {
        failure = new IOException(cause);
        return -1;
    }

    private static boolean isSpace(int b) {
        return b == ' ' || b == '\n' || b == '\r' || b == '\t';
    }

    private static boolean isInWord(int b) {
        return !isSpace(b) && "{}[],:\"".indexOf(b) < 0;
    }

    /** The start of the input, up to a limit. */
    private static final class Opening {
        private final InputStream in;
        int bytesLeft;
        boolean hasLineFeed;

        Opening(InputStream in, int maxBytes) {
            this.in = in;
            this.bytesLeft = maxBytes;
        }

        /** Returns -1 at the end of the input, at the limit, and at a failure. */
        int next() {
            try {
                int next = bytesLeft > 0 ? in.read() : -1;
                if (next >= 0) bytesLeft--;
                hasLineFeed |= next == '\n';
                return next;
            } catch (IOException metAgainByTheReader) {
                return -1;
            }
        }

        int nextAfterSpaces() {
            int next = next();
            while (isSpace(next)) next = next();
            return next;
        }
    }
}
