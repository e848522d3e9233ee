package io.sluice.protocol.internal.wire;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Writes the protocol's types. Record batches are not copied: they are spliced between the written bytes. */
public final class WireWriter {
    private static final int NULL_LENGTH = -1;

    private final boolean flexible;
    private final short unknownErrorCode;
    private final List<Splice> splices = new ArrayList<>();
    private ByteBuffer buffer = ByteBuffer.allocate(256);
    private int splicedBytes;

    private record Splice(int position, List<ByteBuffer> parts) {}

    /** A flexible writer uses compact lengths and tagged fields (KIP-482). */
    public WireWriter(boolean flexible) {
        this(flexible, ErrorCode.UNKNOWN_SERVER_ERROR.code());
    }

    /** Writes the given code for {@link ErrorCode#UNKNOWN_SERVER_ERROR}, which stands for every code without a name. */
    public WireWriter(boolean flexible, short unknownErrorCode) {
        this.flexible = flexible;
        this.unknownErrorCode = unknownErrorCode;
    }

    public WireWriter bool(boolean value) {
        return int8((byte) (value ? 1 : 0));
    }

    public WireWriter int8(byte value) {
        room(Byte.BYTES).put(value);
        return this;
    }

    public WireWriter int16(short value) {
        room(Short.BYTES).putShort(value);
        return this;
    }

    public WireWriter int32(int value) {
        room(Integer.BYTES).putInt(value);
        return this;
    }

    public WireWriter int64(long value) {
        room(Long.BYTES).putLong(value);
        return this;
    }

    public WireWriter uuid(UUID value) {
        return int64(value.getMostSignificantBits()).int64(value.getLeastSignificantBits());
    }

    public WireWriter errorCode(ErrorCode value) {
        return int16(value == ErrorCode.UNKNOWN_SERVER_ERROR ? unknownErrorCode : value.code());
    }

    public WireWriter string(String value) {
        return nullableString(Objects.requireNonNull(value));
    }

    public WireWriter nullableString(@Nullable String value) {
        return text(value, flexible);
    }

    /** A string with a 16-bit length even in a flexible version, as the request header's client id is. */
    public WireWriter classicNullableString(@Nullable String value) {
        return text(value, false);
    }

    public WireWriter bytes(byte[] value) {
        length(value.length).room(value.length).put(value);
        return this;
    }

    /** Splices in the parts' remaining bytes, which must not change while {@link #toBuffers}' result is in use. */
    public WireWriter records(List<ByteBuffer> parts) {
        int size = 0;
        for (ByteBuffer part : parts) {
            size = Math.addExact(size, part.remaining());
        }
        length(size);
        if (size > 0) splices.add(new Splice(buffer.position(), parts));
        splicedBytes = Math.addExact(splicedBytes, size);
        return this;
    }

    public WireWriter array(List<? extends Struct> elements, short version) {
        length(elements.size());
        for (Struct element : elements) {
            element.writeTo(this, version);
        }
        return this;
    }

    public WireWriter nullableArray(@Nullable List<? extends Struct> elements, short version) {
        return elements == null ? length(NULL_LENGTH) : array(elements, version);
    }

    public WireWriter int32Array(List<Integer> elements) {
        length(elements.size());
        elements.forEach(this::int32);
        return this;
    }

    public WireWriter stringArray(List<String> elements) {
        length(elements.size());
        elements.forEach(this::string);
        return this;
    }

    public WireWriter nullableStringArray(@Nullable List<String> elements) {
        return elements == null ? length(NULL_LENGTH) : stringArray(elements);
    }

    /** Ends a struct that has no tagged field to send. */
    public void taggedFields() {
        if (flexible) unsignedVarint(0);
    }

    /** Ends a struct with these fields, by tag. */
    public void taggedFields(Map<Integer, Struct> fields, short version) {
        if (!flexible) return;
        unsignedVarint(fields.size());
        new TreeMap<>(fields).forEach((tag, field) -> {
            WireWriter nested = new WireWriter(true);
            field.writeTo(nested, version);
            unsignedVarint(tag).unsignedVarint(nested.size());
            for (ByteBuffer part : nested.toBuffers()) {
                room(part.remaining()).put(part);
            }
        });
    }

    /** The bytes so far, spliced ones included. */
    public int size() {
        return Math.addExact(buffer.position(), splicedBytes);
    }

    /** Everything written, in order. The buffers share bytes with the spliced parts, but not positions. */
    public ByteBuffer[] toBuffers() {
        List<ByteBuffer> buffers = new ArrayList<>();
        int from = 0;
        for (Splice splice : splices) {
            buffers.add(buffer.slice(from, splice.position() - from));
            for (ByteBuffer part : splice.parts()) {
                buffers.add(part.duplicate());
            }
            from = splice.position();
        }
        if (from < buffer.position()) buffers.add(buffer.slice(from, buffer.position() - from));
        return buffers.toArray(new ByteBuffer[0]);
    }

    private WireWriter text(@Nullable String value, boolean compact) {
        if (value == null) return compact ? unsignedVarint(0) : int16((short) NULL_LENGTH);
        byte[] utf8 = value.getBytes(StandardCharsets.UTF_8);
        if (utf8.length > Short.MAX_VALUE) {
            throw new IllegalArgumentException("A string is " + utf8.length + " bytes; the protocol's limit is 32767");
        }
        if (compact) {
            unsignedVarint(utf8.length + 1);
        } else {
            int16((short) utf8.length);
        }
        room(utf8.length).put(utf8);
        return this;
    }

    private WireWriter length(int length) {
        return flexible ? unsignedVarint(length + 1) : int32(length);
    }

    private WireWriter unsignedVarint(int value) {
        int rest = value;
        for (; (rest & ~0x7f) != 0; rest >>>= 7) {
            int8((byte) (rest | 0x80));
        }
        return int8((byte) rest);
    }

    private ByteBuffer room(int bytes) {
        if (buffer.remaining() < bytes) {
            int capacity = Math.max(Math.addExact(buffer.position(), bytes), 2 * buffer.capacity());
            buffer = ByteBuffer.allocate(capacity).put(buffer.flip());
        }
        return buffer;
    }
}
