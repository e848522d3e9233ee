package io.sluice.protocol.internal.record;

import java.nio.charset.StandardCharsets;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Encodes records straight into an array, which the caller has checked for room.
 *
 * <p>A record is a prefix (length, attributes, timestamp delta, offset delta) and a <i>payload</i> (key, value and
 * headers, with their lengths). Only the prefix depends on the batch, so a payload can be measured before its batch is
 * known, and moved to another as it is.
 */
public final class RecordEncoder {
    /** The most that a prefix can add to a payload. */
    public static final int MAX_PREFIX_BYTES = 5 + 1 + 10 + 5;

    /** Larger payloads report this size, which no limit admits and to which a prefix and header can still be added. */
    public static final int OVERSIZE_PAYLOAD_BYTES = Integer.MAX_VALUE - 1024;

    private static final int ATTRIBUTES_BYTES = 1;
    private static final int NULL_LENGTH = -1;

    private RecordEncoder() {}

    /** Encodes a count and the pairs, or returns null if there are no headers. */
    public static <H> byte @Nullable [] encodeHeaders(
            Iterable<H> headers, Function<H, String> keyOf, Function<H, byte @Nullable []> valueOf) {
        int count = 0;
        long size = 0;
        for (H header : headers) {
            String name = keyOf.apply(header);
            size += fieldSize(isAscii(name) ? name.length() : name.getBytes(StandardCharsets.UTF_8).length);
            size += fieldSize(lengthOf(valueOf.apply(header)));
            count++;
        }
        if (count == 0) return null;
        byte[] encoded = new byte[Math.toIntExact(Varints.sizeOf(count) + size)];
        int position = Varints.write(encoded, 0, count);
        for (H header : headers) {
            position = writeField(encoded, writeName(encoded, position, keyOf.apply(header)), valueOf.apply(header));
        }
        return encoded;
    }

    public static int payloadSize(byte @Nullable [] key, byte @Nullable [] value, byte @Nullable [] encodedHeaders) {
        return payloadSize(lengthOf(key), lengthOf(value), encodedHeaders == null ? 1 : encodedHeaders.length);
    }

    /** The size of a payload, from lengths that are -1 for null. With no headers, their count still takes one byte. */
    public static int payloadSize(int keyLength, int valueLength, int encodedHeadersLength) {
        long size = fieldSize(keyLength) + fieldSize(valueLength) + encodedHeadersLength;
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

    /** Writes a key, a value or half a header, and returns the position after it. The length of null is -1. */
    public static int writeField(byte[] out, int position, byte @Nullable [] source, int from, int length) {
        int start = Varints.write(out, position, length);
        if (source == null) return start;
        System.arraycopy(source, from, out, start, length);
        return start + length;
    }

    /** Writes how many headers follow, and returns the position after that. */
    public static int writeHeaderCount(byte[] out, int position, int count) {
        return Varints.write(out, position, count);
    }

    /** The length of a key or value as a record gives it. */
    public static int lengthOf(byte @Nullable [] field) {
        return field == null ? NULL_LENGTH : field.length;
    }

    /** The size of a key or value with its length in front. The length of null is -1. */
    public static long fieldSize(int length) {
        return (long) Varints.sizeOf(length) + Math.max(0, length);
    }

    /** Nearly all names are ASCII, and those are copied without an array of their own for each record. */
    private static int writeName(byte[] out, int position, String name) {
        if (!isAscii(name)) return writeField(out, position, name.getBytes(StandardCharsets.UTF_8));
        int start = Varints.write(out, position, name.length());
        for (int i = 0; i < name.length(); i++) {
            out[start + i] = (byte) name.charAt(i);
        }
        return start + name.length();
    }

    private static boolean isAscii(String text) {
        int bits = 0;
        for (int i = 0; i < text.length(); i++) {
            bits |= text.charAt(i);
        }
        return bits < 0x80;
    }

    private static int lengthOf(int offsetDelta, long timestampDelta, int payloadSize) {
        return ATTRIBUTES_BYTES + Varints.sizeOf(timestampDelta) + Varints.sizeOf(offsetDelta) + payloadSize;
    }

    private static int writeField(byte[] out, int position, byte @Nullable [] field) {
        return writeField(out, position, field, 0, lengthOf(field));
    }
}
