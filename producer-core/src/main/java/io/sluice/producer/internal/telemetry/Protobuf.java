package io.sluice.producer.internal.telemetry;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;

/** Writes one Protocol Buffers message. The three wire types that metrics need do not justify a library of 2 MB. */
final class Protobuf {
    private static final int VARINT = 0;
    private static final int FIXED_64 = 1;
    private static final int LENGTH_DELIMITED = 2;

    private final ByteArrayOutputStream out = new ByteArrayOutputStream();

    Protobuf varint(int field, int value) {
        writeTag(field, VARINT);
        writeVarint(value);
        return this;
    }

    Protobuf fixed64(int field, long bits) {
        writeTag(field, FIXED_64);
        for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
            out.write((int) (bits >>> shift));
        }
        return this;
    }

    Protobuf string(int field, String text) {
        return bytes(field, text.getBytes(UTF_8));
    }

    Protobuf message(int field, Protobuf nested) {
        return bytes(field, nested.toBytes());
    }

    byte[] toBytes() {
        return out.toByteArray();
    }

    private Protobuf bytes(int field, byte[] content) {
        writeTag(field, LENGTH_DELIMITED);
        writeVarint(content.length);
        out.writeBytes(content);
        return this;
    }

    private void writeTag(int field, int wireType) {
        writeVarint(field << 3 | wireType);
    }

    private void writeVarint(int value) {
        int rest = value;
        for (; rest >= 0x80; rest >>>= 7) {
            out.write(rest | 0x80);
        }
        out.write(rest);
    }
}
