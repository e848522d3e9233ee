package io.sluice.protocol.internal.record;

/** The zigzag varints of the record format. An int encodes exactly as the long of the same value does. */
final class Varints {
    private Varints() {}

    static int sizeOf(long value) {
        int bits = Long.SIZE - Long.numberOfLeadingZeros(zigzag(value) | 1);
        // Equals ceil(bits / 7) for 1 to 64 bits, without the division.
        return (bits * 9 + 64) >>> 6;
    }

    /** Returns the position after the number. */
    static int write(byte[] out, int position, long value) {
        long rest = zigzag(value);
        int next = position;
        for (; (rest >>> 7) != 0; rest >>>= 7) {
            out[next++] = (byte) (rest | 0x80);
        }
        out[next] = (byte) rest;
        return next + 1;
    }

    private static long zigzag(long value) {
        return (value << 1) ^ (value >> 63);
    }
}
