package io.sluice.protocol.internal.record;

import io.sluice.protocol.internal.wire.MalformedMessageException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Walks uncompressed records, checking the structure of each. Moving allocates and copies nothing. */
public final class RecordCursor {
    private static final int NULL_LENGTH = -1;
    private static final int MAX_INT_BYTES = 5;
    private static final int MAX_LONG_BYTES = 10;

    private final byte[] bytes;
    private final int end;
    private int position;

    /** Where the current record ends; no read may pass it. */
    private int limit;

    private int length;
    private long timestampDelta;
    private int offsetDelta;
    private int payloadPosition;
    private int keyLength;
    private int keyEnd;
    private int valueLength;
    private int valueEnd;

    public RecordCursor(byte[] bytes, int from, int length) {
        Objects.checkFromIndexSize(from, length, bytes.length);
        this.bytes = bytes;
        limit = from;
        end = from + length;
    }

    /** Walks the remaining bytes of a buffer that has an accessible array. */
    public RecordCursor(ByteBuffer records) {
        this(records.array(), records.arrayOffset() + records.position(), records.remaining());
    }

    /**
     * Moves to the next record, or returns false after the last.
     *
     * @throws MalformedMessageException if the record's fields do not exactly fill its length
     */
    public boolean next() {
        if (limit == end) return false;
        position = limit;
        limit = end;
        length = checkLength(readInt());
        limit = position + length;
        skip(1); // Attributes, of which none is defined.
        timestampDelta = readVarint(MAX_LONG_BYTES);
        offsetDelta = readInt();
        payloadPosition = position;
        keyLength = skipNullable();
        keyEnd = position;
        valueLength = skipNullable();
        valueEnd = position;
        for (int headers = checkLength(readInt()); headers > 0; headers--) {
            skip(readInt());
            skipNullable();
        }
        if (position != limit) {
            throw new MalformedMessageException("A record has " + (limit - position) + " bytes after its last field");
        }
        return true;
    }

    /** The record's size, without the length in front of it. */
    public int length() {
        return length;
    }

    public long timestampDelta() {
        return timestampDelta;
    }

    public int offsetDelta() {
        return offsetDelta;
    }

    /** The array that {@link #payloadPosition} points into. */
    public byte[] array() {
        return bytes;
    }

    public int payloadPosition() {
        return payloadPosition;
    }

    public int payloadLength() {
        return limit - payloadPosition;
    }

    /** The key's length, or -1 if it is null. */
    public int keyLength() {
        return keyLength;
    }

    /** The value's length, or -1 if it is null. */
    public int valueLength() {
        return valueLength;
    }

    /** A copy of the key. */
    public byte @Nullable [] key() {
        return copy(keyEnd, keyLength);
    }

    /** A copy of the value. */
    public byte @Nullable [] value() {
        return copy(valueEnd, valueLength);
    }

    /** Hands over each header's key and a copy of its value, in order. */
    public void forEachHeader(BiConsumer<String, byte @Nullable []> action) {
        position = valueEnd;
        for (int headers = readInt(); headers > 0; headers--) {
            int nameLength = skipNullable();
            String name = new String(bytes, position - nameLength, nameLength, StandardCharsets.UTF_8);
            int length = skipNullable();
            action.accept(name, copy(position, length));
        }
    }

    private byte @Nullable [] copy(int fieldEnd, int length) {
        return length == NULL_LENGTH ? null : Arrays.copyOfRange(bytes, fieldEnd - length, fieldEnd);
    }

    private int skipNullable() {
        int length = readInt();
        if (length != NULL_LENGTH) skip(length);
        return length;
    }

    private void skip(int length) {
        position += checkLength(length);
    }

    private int checkLength(int length) {
        if (length < 0 || length > limit - position) {
            throw new MalformedMessageException("A record claims a length or count of " + length + " where "
                    + (limit - position) + " bytes remain");
        }
        return length;
    }

    private int readInt() {
        long value = readVarint(MAX_INT_BYTES);
        if (value != (int) value) throw new MalformedMessageException("A number in a record does not fit in 32 bits");
        return (int) value;
    }

    private long readVarint(int maxBytes) {
        long zigzagged = 0;
        for (int shift = 0; shift < 7 * maxBytes && position < limit; shift += 7) {
            byte next = bytes[position++];
            zigzagged |= (next & 0x7fL) << shift;
            if (next >= 0) return (zigzagged >>> 1) ^ -(zigzagged & 1);
        }
        throw new MalformedMessageException("A number in a record is cut short or too long");
    }
}
