package io.sluice.protocol.internal.wire;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads the protocol's types, advancing a buffer. Lengths and counts are checked before anything is allocated, and every
 * fault is a {@link MalformedMessageException}.
 */
public final class WireReader {
    private static final int NULL_LENGTH = -1;

    private final ByteBuffer buffer;
    private final boolean flexible;
    private final ElementBudget budget;

    /**
     * @param flexible whether the message's version has compact lengths and tagged fields (KIP-482)
     * @param maxElements the limit on all arrays' elements together: one byte on the wire can become an object
     */
    public WireReader(ByteBuffer buffer, boolean flexible, int maxElements) {
        this(buffer, flexible, new ElementBudget(maxElements));
    }

    private WireReader(ByteBuffer buffer, boolean flexible, ElementBudget budget) {
        this.buffer = buffer;
        this.flexible = flexible;
        this.budget = budget;
    }

    public boolean bool() {
        return int8() != 0;
    }

    public byte int8() {
        return require(Byte.BYTES).get();
    }

    public short int16() {
        return require(Short.BYTES).getShort();
    }

    public int int32() {
        return require(Integer.BYTES).getInt();
    }

    public long int64() {
        return require(Long.BYTES).getLong();
    }

    public UUID uuid() {
        return new UUID(int64(), int64());
    }

    public ErrorCode errorCode() {
        return ErrorCode.forCode(int16());
    }

    public String string() {
        return present(nullableString(), "string");
    }

    public @Nullable String nullableString() {
        int length = flexible ? unsignedVarint() - 1 : int16();
        if (length == NULL_LENGTH) return null;
        if (length > Short.MAX_VALUE) {
            throw new MalformedMessageException("A string claims " + length + " bytes; the limit is 32767");
        }
        return new String(copy(length), StandardCharsets.UTF_8);
    }

    public byte[] bytes() {
        return copy(length());
    }

    /** Record batches as one slice of the buffer being read, or as no slice if the field is null or empty. */
    public List<ByteBuffer> records() {
        int length = length();
        return length == NULL_LENGTH || length == 0 ? List.of() : List.of(slice(length));
    }

    public <T> List<T> array(Struct.Reader<T> element, short version) {
        return present(nullableArray(element, version), "array");
    }

    public <T> @Nullable List<T> nullableArray(Struct.Reader<T> element, short version) {
        return elements(() -> element.readFrom(this, version));
    }

    public List<Integer> int32Array() {
        return present(elements(this::int32), "array");
    }

    public List<String> stringArray() {
        return present(nullableStringArray(), "array");
    }

    public @Nullable List<String> nullableStringArray() {
        return elements(this::string);
    }

    /** Ends a struct, and gives a reader for each of its tagged fields by tag. */
    public Map<Integer, WireReader> taggedFields() {
        int count = taggedFieldCount();
        if (count == 0) return Map.of();
        Map<Integer, WireReader> fields = new HashMap<>();
        for (int i = 0; i < count; i++) {
            fields.put(unsignedVarint(), new WireReader(slice(unsignedVarint()), true, budget));
        }
        return fields;
    }

    /** Ends a struct whose tagged fields are of no use to us. */
    public void skipTaggedFields() {
        for (int left = taggedFieldCount(); left > 0; left--) {
            unsignedVarint();
            slice(unsignedVarint());
        }
    }

    private int taggedFieldCount() {
        return flexible ? checkCount(unsignedVarint()) : 0;
    }

    private <T> @Nullable List<T> elements(Supplier<T> element) {
        int count = length();
        if (count == NULL_LENGTH) return null;
        if (count == 0) return List.of();
        List<T> elements = new ArrayList<>(checkCount(count));
        for (int i = 0; i < count; i++) {
            elements.add(element.get());
        }
        return elements;
    }

    private int checkCount(int count) {
        if (count < 0 || count > buffer.remaining()) {
            throw new MalformedMessageException(
                    "An array claims " + count + " elements where " + buffer.remaining() + " bytes remain");
        }
        budget.spend(count);
        return count;
    }

    private int length() {
        return flexible ? unsignedVarint() - 1 : int32();
    }

    private int unsignedVarint() {
        long value = 0;
        for (int shift = 0; shift < Integer.SIZE; shift += 7) {
            byte next = int8();
            value |= (next & 0x7fL) << shift;
            if (value > Integer.MAX_VALUE) break;
            if (next >= 0) return (int) value;
        }
        throw new MalformedMessageException("A length or tag does not fit in 31 bits");
    }

    private byte[] copy(int length) {
        require(length);
        byte[] bytes = new byte[length];
        buffer.get(bytes);
        return bytes;
    }

    private ByteBuffer slice(int length) {
        ByteBuffer slice = require(length).slice(buffer.position(), length);
        buffer.position(buffer.position() + length);
        return slice;
    }

    private ByteBuffer require(int length) {
        if (length < 0 || length > buffer.remaining()) {
            throw new MalformedMessageException(
                    "A field needs " + length + " bytes where " + buffer.remaining() + " remain");
        }
        return buffer;
    }

    private static <T> T present(@Nullable T value, String type) {
        if (value == null) throw new MalformedMessageException("A required " + type + " is null");
        return value;
    }

    /** Shared by a message's reader and the readers of its tagged fields. */
    private static final class ElementBudget {
        private final int limit;
        private long spent;

        ElementBudget(int limit) {
            this.limit = limit;
        }

        void spend(int count) {
            spent += count;
            if (spent > limit) {
                throw new MalformedMessageException("The message has more than " + limit + " array elements");
            }
        }
    }
}
