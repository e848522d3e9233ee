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
        // Nearly every length and delta takes one or two bytes.
        if ((rest >>> 7) == 0) {
            out[position] = (byte) rest;
            return position + 1;
        }
        if ((rest >>> 14) == 0) {
            out[position] = (byte) (rest | 0x80);
            out[position + 1] = (byte) (rest >>> 7);
            return position + 2;
        }
        return writeLong(out, position, rest);
    }

    private static int writeLong(byte[] out, int start, long zigzagged) {
        int position = start;
        long rest = zigzagged;
        for (; (rest >>> 7) != 0; rest >>>= 7) {
            out[position++] = (byte) (rest | 0x80);
        }
        out[position] = (byte) rest;
        return position + 1;
    }

    private static long zigzag(long value) {
        return (value << 1) ^ (value >> 63);
    }
}
