package io.sluice.cli.internal.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;

/** Conversions that refuse what the JDK's shorter ones would replace by a question mark. */
final class Utf8 {
    private Utf8() {}

    static String headerName(byte[] bytes) throws BadLineException {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw new BadLineException("a header's name is not UTF-8, which Kafka demands");
        }
    }

    static byte[] encode(String text) throws BadLineException {
        try {
            ByteBuffer encoded = UTF_8.newEncoder().encode(CharBuffer.wrap(text));
            byte[] bytes = new byte[encoded.remaining()];
            encoded.get(bytes);
            return bytes;
        } catch (CharacterCodingException e) {
            throw new BadLineException("a string has half of a surrogate pair, which is no character");
        }
    }
}
