package io.sluice.cli.internal.input;

import io.sluice.cli.internal.common.Escaped;
import io.sluice.cli.internal.common.UsageException;
import io.sluice.producer.Header;
import io.sluice.producer.ProducerRecord;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A line is a value, which headers and a key may precede. */
final class TextFormat implements Format {
    private final RecordTemplate template;
    private final byte @Nullable [] afterHeaders;
    private final @Nullable HeaderSyntax headerSyntax;
    private final byte @Nullable [] afterKey;
    private final byte @Nullable [] nullMarker;
    private final boolean keyIsOptional;
    private final boolean headersAreOptional;
    private final boolean skipsEmpty;

    /** With kcat's key delimiter, a line that lacks it is all value. */
    TextFormat(
            RecordTemplate template,
            ReaderProperties properties,
            byte @Nullable [] kcatKeyDelimiter,
            boolean skipsEmpty) {
        boolean parsesKey = properties.isOn("parse.key");
        boolean parsesHeaders = properties.isOn("parse.headers");
        UsageException.require(!parsesKey || kcatKeyDelimiter == null, "Give -K or parse.key=true, not both");
        this.template = template;
        afterHeaders = parsesHeaders ? properties.separator("headers.delimiter", "\t") : null;
        headerSyntax = parsesHeaders ? new HeaderSyntax(properties) : null;
        afterKey = parsesKey ? properties.separator("key.separator", "\t") : kcatKeyDelimiter;
        nullMarker = properties.nullMarker();
        headersAreOptional = properties.isOn("ignore.error");
        keyIsOptional = headersAreOptional || !parsesKey;
        // Where a line must have a separator, an empty one cannot be meant as a record.
        this.skipsEmpty =
                skipsEmpty || kcatKeyDelimiter != null || ((parsesKey || parsesHeaders) && !headersAreOptional);
        UsageException.require(
                afterKey == null || !Arrays.equals(afterKey, nullMarker), "null.marker and key.separator must differ");
    }

    @Override
    public @Nullable ParsedRecord parse(byte[] bytes, int from, int to) throws BadLineException {
        if (from == to && skipsEmpty) return null;
        int rest = from;
        List<Header> headers = List.of();
        if (afterHeaders != null && headerSyntax != null) {
            int at = Bytes.indexOf(bytes, rest, to, afterHeaders);
            if (at >= 0) {
                headers = headerSyntax.parse(bytes, rest, at);
                rest = at + afterHeaders.length;
            } else if (!headersAreOptional) {
                throw missing("headers.delimiter", afterHeaders);
            }
        }
        template.key().set(null);
        if (afterKey != null) {
            int at = Bytes.indexOf(bytes, rest, to, afterKey);
            if (at >= 0) {
                point(template.key(), bytes, rest, at);
                rest = at + afterKey.length;
            } else if (!keyIsOptional) {
                throw missing("key.separator", afterKey);
            }
        }
        point(template.value(), bytes, rest, to);
        return template.record(headers);
    }

    @Override
    public @Nullable ProducerRecord<byte[], byte[]> withoutValue() {
        return afterKey == null && afterHeaders == null
                ? template.record(null, null, null, List.of()).copy()
                : null;
    }

    private void point(Slice field, byte[] bytes, int from, int to) {
        if (nullMarker != null && Arrays.equals(bytes, from, to, nullMarker, 0, nullMarker.length)) {
            field.set(null);
        } else {
            field.borrow(bytes, from, to);
        }
    }

    private static BadLineException missing(String name, byte[] separator) {
        return new BadLineException("no " + name + " " + Escaped.quoted(separator)
                + " in the line; set another, or ignore.error=true to send such lines as values");
    }
}
