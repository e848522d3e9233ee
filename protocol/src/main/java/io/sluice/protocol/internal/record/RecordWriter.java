package io.sluice.protocol.internal.record;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Encodes records straight into an array, which the caller has checked for room.
 *
 * <p>A record is a prefix (length, attributes, timestamp delta, offset delta) and a <i>payload</i> (key, value and
 * headers, with their lengths). Only the prefix depends on the batch, so a payload can be measured before its batch is
 * known, and moved to another as it is.
 */
public final class RecordWriter {
    /** The most that a prefix can add to a payload. */
    public static final int MAX_PREFIX_BYTES = 5 + 1 + 10 + 5;

    /** Larger payloads report this size, which no limit admits and to which a prefix and header can still be added. */
    public static final int OVERSIZE_PAYLOAD_BYTES = Integer.MAX_VALUE - 1024;

    private static final int ATTRIBUTES_BYTES = 1;
    private static final int NULL_LENGTH = -1;

    private RecordWriter() {}

    /** Encodes a count and the pairs, or returns null if there are no headers. */
    public static <H> byte @Nullable [] encodeHeaders(
            Iterable<H> headers, Function<H, String> keyOf, Function<H, byte @Nullable []> valueOf) {
        List<byte @Nullable []> fields = new ArrayList<>();
        for (H header : headers) {
            fields.add(keyOf.apply(header).getBytes(StandardCharsets.UTF_8));
            fields.add(valueOf.apply(header));
        }
        if (fields.isEmpty()) return null;
        int count = fields.size() / 2;
        long size = Varints.sizeOf(count);
        for (byte[] field : fields) {
            size += fieldSize(field);
        }
        byte[] encoded = new byte[Math.toIntExact(size)];
        int position = Varints.write(encoded, 0, count);
        for (byte[] field : fields) {
            position = writeField(encoded, position, field);
        }
        return encoded;
    }

    public static int payloadSize(byte @Nullable [] key, byte @Nullable [] value, byte @Nullable [] encodedHeaders) {
        long size = fieldSize(key) + fieldSize(value) + (encodedHeaders == null ? 1 : encodedHeaders.length);
        return (int) Math.min(size, OVERSIZE_PAYLOAD_BYTES);
    }

    /** The size of the whole record. */
    public static int sizeOf(int offsetDelta, long timestampDelta, int payloadSize) {
        int length = lengthOf(offsetDelta, timestampDelta, payloadSize);
        return Varints.sizeOf(length) + length;
    }

    /** Writes a whole record and returns the position after it. */
    public static int write(
            byte[] out,
            int position,
            int offsetDelta,
            long timestampDelta,
            int payloadSize,
            byte @Nullable [] key,
            byte @Nullable [] value,
            byte @Nullable [] encodedHeaders) {
        int payloadPosition = writePrefix(out, position, offsetDelta, timestampDelta, payloadSize);
        return writePayload(out, payloadPosition, key, value, encodedHeaders);
    }

    /** Writes a whole record around a payload that is already encoded, and returns the position after it. */
    public static int write(
            byte[] out, int position, int offsetDelta, long timestampDelta, byte[] payload, int from, int length) {
        int payloadPosition = writePrefix(out, position, offsetDelta, timestampDelta, length);
        System.arraycopy(payload, from, out, payloadPosition, length);
        return payloadPosition + length;
    }

    /** Writes what precedes a payload and returns the position after it. */
    public static int writePrefix(byte[] out, int position, int offsetDelta, long timestampDelta, int payloadSize) {
        int next = Varints.write(out, position, lengthOf(offsetDelta, timestampDelta, payloadSize));
        out[next] = 0;
        next = Varints.write(out, next + ATTRIBUTES_BYTES, timestampDelta);
        return Varints.write(out, next, offsetDelta);
    }

    /** Writes a payload alone and returns the position after it. */
    public static int writePayload(
            byte[] out,
            int position,
            byte @Nullable [] key,
            byte @Nullable [] value,
            byte @Nullable [] encodedHeaders) {
        int next = writeField(out, writeField(out, position, key), value);
        if (encodedHeaders == null) {
            out[next] = 0;
            return next + 1;
        }
        System.arraycopy(encodedHeaders, 0, out, next, encodedHeaders.length);
        return next + encodedHeaders.length;
    }

    private static int lengthOf(int offsetDelta, long timestampDelta, int payloadSize) {
        return ATTRIBUTES_BYTES + Varints.sizeOf(timestampDelta) + Varints.sizeOf(offsetDelta) + payloadSize;
    }

    private static long fieldSize(byte @Nullable [] field) {
        return field == null ? 1 : (long) Varints.sizeOf(field.length) + field.length;
    }

    private static int writeField(byte[] out, int position, byte @Nullable [] field) {
        if (field == null) return Varints.write(out, position, NULL_LENGTH);
        int start = Varints.write(out, position, field.length);
        System.arraycopy(field, 0, out, start, field.length);
        return start + field.length;
    }
}
