package io.sluice.cli.internal.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.sluice.cli.internal.common.Escaped;
import io.sluice.cli.internal.common.UsageException;
import io.sluice.producer.Header;
import io.sluice.producer.RecordHeader;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/** Reads headers written as {@code name:value,name:value}. Its strings hold one byte in each character. */
final class HeaderSyntax {
    private final Pattern betweenHeaders;
    private final String afterName;
    private final @Nullable String nullMarker;
    private final boolean lenient;

    HeaderSyntax(ReaderProperties properties) {
        byte[] marker = properties.nullMarker();
        betweenHeaders = pattern(new String(properties.separator("headers.separator", ","), ISO_8859_1));
        afterName = new String(properties.separator("headers.key.separator", ":"), ISO_8859_1);
        nullMarker = marker == null ? null : new String(marker, ISO_8859_1);
        lenient = properties.isOn("ignore.error");
        UsageException.require(
                !betweenHeaders.pattern().equals(afterName), "headers.separator and headers.key.separator must differ");
    }

    private static Pattern pattern(String expression) {
        String cure = "headers.separator is a regular expression: put a \\ before a character such as | or *";
        try {
            Pattern pattern = Pattern.compile(expression);
            UsageException.require(!pattern.matcher("").matches(), cure);
            return pattern;
        } catch (PatternSyntaxException e) {
            throw new UsageException(cure);
        }
    }

    List<Header> parse(byte[] bytes, int from, int to) throws BadLineException {
        String all = new String(bytes, from, to - from, ISO_8859_1);
        List<Header> headers = new ArrayList<>();
        if (all.equals(nullMarker)) return headers;
        for (String header : betweenHeaders.split(all, 0)) {
            int at = header.indexOf(afterName);
            if (at < 0 && !lenient) {
                throw new BadLineException("header " + (headers.size() + 1) + " has no headers.key.separator "
                        + Escaped.quoted(afterName.getBytes(ISO_8859_1)));
            }
            String name = at < 0 ? header : header.substring(0, at);
            String value = at < 0 ? null : header.substring(at + afterName.length());
            if (name.equals(nullMarker)) {
                throw new BadLineException("a header's name is the null.marker, but cannot be null");
            }
            headers.add(new RecordHeader(
                    Utf8.headerName(name.getBytes(ISO_8859_1)),
                    value == null || value.equals(nullMarker) ? null : value.getBytes(ISO_8859_1)));
        }
        return headers;
    }
}
