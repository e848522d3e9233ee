package io.sluice.cli.internal.input;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Shows the start of a stream before it is read. It waits for no byte beyond the one asked for: a pipe may be quiet. */
final class Lookahead extends BlockStream {
    private byte[] head = new byte[8192];
    private int filled;
    private int position;
    private boolean ended;
    /** Thrown once the bytes before it have been read. */
    private @Nullable IOException failure;

    Lookahead(InputStream in) {
        super(in);
    }

    /** The byte at this index, or -1 if the stream ends or fails before it. */
    int peek(int index) {
        while (index >= filled && !ended) {
            if (filled == head.length) head = Arrays.copyOf(head, 2 * filled);
            try {
                int count = in.read(head, filled, head.length - filled);
                if (count < 0) ended = true;
                else filled += count;
            } catch (IOException e) {
                failure = e;
                ended = true;
            }
        }
        return index < filled ? head[index] & 0xFF : -1;
    }

    /** Whether the stream starts with these bytes, each given as a character. */
    boolean startsWith(String bytes) {
        return has(0, bytes);
    }

    /** The same at a later index, but only if the bytes have arrived already. */
    boolean hasArrived(int index, String bytes) {
        return index + bytes.length() <= filled && has(index, bytes);
    }

    private boolean has(int index, String bytes) {
        for (int i = 0; i < bytes.length(); i++) {
            if (peek(index + i) != bytes.charAt(i)) return false;
        }
        return true;
    }

    @Override
    public long skip(long count) throws IOException {
        return position == filled && !ended ? in.skip(count) : super.skip(Math.min(count, filled - position));
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (position == filled) {
            if (failure != null) throw failure;
            return ended ? -1 : in.read(into, offset, length);
        }
        int count = Math.min(length, filled - position);
        System.arraycopy(head, position, into, offset, count);
        position += count;
        return count;
    }
}
