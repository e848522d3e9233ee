package io.sluice.cli.internal.input;

import io.sluice.spool.internal.envelope.JsonNesting;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Turns a JSON array of any length into one line per item, without the spaces between tokens. It follows only strings
 * and brackets: whether an item is JSON is found when its line is parsed, so a bad item fails alone.
 */
final class JsonArrayLines extends BlockStream {
    private static final String BYTE_ORDER_MARK = "\u00ef\u00bb\u00bf";

    private final JsonNesting nesting = new JsonNesting();
    private final byte[] block = new byte[64 << 10];
    private int position;
    private int filled;
    /** The last byte that was given out. */
    private int previous = '\n';

    private boolean spaceSkipped;
    /** Thrown once the items before it have been read. */
    private @Nullable IOException failure;

    JsonArrayLines(Lookahead in) throws IOException {
        super(in);
        if (in.startsWith(BYTE_ORDER_MARK)) in.skipNBytes(BYTE_ORDER_MARK.length());
    }

    /**
     * Whether the input is an array of records rather than JSON Lines whose first record is an array. It is if the array
     * does not end on its line, or if it holds objects and is all there is.
     */
    static boolean isArray(Lookahead in, int maxLineBytes) {
        int at = skipSpaces(in, in.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length() : 0, maxLineBytes);
        if (in.peek(at) != '[') return false;
        int firstOfItem = in.peek(skipSpaces(in, at + 1, maxLineBytes));
        JsonNesting nesting = new JsonNesting();
        do {
            int b = in.peek(at++);
            if (b < 0) return firstOfItem == '{';
            if (b == '\n' || at > maxLineBytes) return opensItem(firstOfItem);
            nesting.follow(b);
        } while (nesting.depth() > 0);
        return (firstOfItem == '{' || firstOfItem == ']') && in.peek(skipSpaces(in, at, maxLineBytes)) < 0;
    }

    private static boolean opensItem(int b) {
        return "{[]\"-0123456789tfn".indexOf(b) >= 0;
    }

    private static int skipSpaces(Lookahead in, int from, int limit) {
        int at = from;
        while (at < limit && isSpace(in.peek(at))) at++;
        return at;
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
}
