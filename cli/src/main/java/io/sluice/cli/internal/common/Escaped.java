package io.sluice.cli.internal.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Makes text and bytes safe to show on one line of a terminal. */
public final class Escaped {
    private Escaped() {}

    /** Escapes what would move the cursor, break the line or turn the text's direction. */
    public static String of(String text) {
        StringBuilder shown = new StringBuilder(text.length());
        append(text, shown);
        return shown.toString();
    }

    /** In double quotes and without ambiguity: bytes that are not UTF-8 become {@code \xNN}. Null is {@code null}. */
    public static String quoted(byte @Nullable [] bytes) {
        if (bytes == null) return "null";
        StringBuilder shown = new StringBuilder("\"");
        ByteBuffer rest = ByteBuffer.wrap(bytes);
        CharBuffer text = CharBuffer.allocate(bytes.length);
        var decoder = UTF_8.newDecoder();
        while (rest.hasRemaining()) {
            boolean stuck = decoder.decode(rest, text.clear(), true).isError();
            append(text.flip().toString().replace("\\", "\\\\").replace("\"", "\\\""), shown);
            if (stuck) shown.append("\\x").append(HexFormat.of().toHexDigits(rest.get()));
        }
        return shown.append('"').toString();
    }

    private static void append(String text, StringBuilder shown) {
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            switch (c) {
                case '\n' -> shown.append("\\n");
                case '\r' -> shown.append("\\r");
                case '\t' -> shown.append("\\t");
                default -> {
                    if (isInvisible(c)) {
                        shown.append("\\u").append(HexFormat.of().toHexDigits(c));
                    } else {
                        shown.append(c);
                    }
                }
            }
        }
    }

    private static boolean isInvisible(char c) {
        int type = Character.getType(c);
        return type == Character.CONTROL
                || type == Character.FORMAT
                || type == Character.LINE_SEPARATOR
                || type == Character.PARAGRAPH_SEPARATOR;
    }
}
