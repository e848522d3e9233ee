package io.sluice.cli.internal.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.cli.internal.common.UsageException;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Searching in bytes, and reading them from the command line. */
public final class Bytes {
    private static final int MAX_DELIMITER_BYTES = 256;

    private Bytes() {}

    /** Where {@code wanted} first lies wholly within {@code [from, to)}, or -1. */
    static int indexOf(byte[] bytes, int from, int to, byte[] wanted) {
        for (int at = from; at <= to - wanted.length; at++) {
            if (bytes[at] == wanted[0] && startsWith(bytes, at, to, wanted)) return at;
        }
        return -1;
    }

    static boolean startsWith(byte[] bytes, int from, int to, byte[] prefix) {
        return to - from >= prefix.length && Arrays.equals(bytes, from, from + prefix.length, prefix, 0, prefix.length);
    }

    static boolean isBlank(byte[] bytes, int from, int to) {
        for (int at = from; at < to; at++) {
            if (bytes[at] != ' ' && bytes[at] != '\t' && bytes[at] != '\r' && bytes[at] != '\n') return false;
        }
        return true;
    }

    /** Reads a delimiter in kcat's notation: text with {@code \n}, {@code \r}, {@code \t} and {@code \xNN}. */
    public static byte[] delimiter(String option, String written) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Matcher escape =
                Pattern.compile("\\\\(?:([nrt\\\\])|x(\\p{XDigit}{1,2}))").matcher(written);
        int done = 0;
        for (; escape.find(); done = escape.end()) {
            bytes.writeBytes(written.substring(done, escape.start()).getBytes(UTF_8));
            bytes.write(
                    escape.group(1) != null
                            ? escape.group().translateEscapes().charAt(0)
                            : Integer.parseInt(escape.group(2), 16));
        }
        bytes.writeBytes(written.substring(done).getBytes(UTF_8));
        return checkedDelimiter(option, bytes.toByteArray());
    }

    static byte[] checkedDelimiter(String name, byte[] delimiter) {
        if (delimiter.length == 0 || delimiter.length > MAX_DELIMITER_BYTES) {
            throw new UsageException(name + " has " + delimiter.length + " bytes; give 1 to " + MAX_DELIMITER_BYTES);
        }
        return delimiter;
    }
}
