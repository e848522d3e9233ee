package io.sluice.cli.internal.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.sluice.producer.Header;
import io.sluice.producer.RecordHeader;
import io.sluice.spool.internal.envelope.Envelope;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One record per line, as {@code kcat -J} prints it and as {@code --failed} keeps it.
 *
 * <p>kcat puts binary data into JSON strings as it is, which no JSON parser reads. So each byte above 127 passes through
 * the parser as a lone surrogate, a character that no text contains, and is turned back afterwards.
 */
final class EnvelopeFormat implements Format {
    /** A byte above 127 is added to this, to give its lone surrogate. */
    private static final int RAW_BYTE_BASE = 0xDC00;

    private static final Pattern RAW_BYTE_IN_MESSAGE = Pattern.compile("'.' \\(code \\d+ / 0xdc(..)\\)");
    private static final Pattern WHOLE_NUMBER = Pattern.compile("(-1|\\d{1,18})(?:\\.0+)?");

    private final RecordTemplate template;

    EnvelopeFormat(RecordTemplate template) {
        this.template = template;
    }

    @Override
    public boolean isJson() {
        return true;
    }

    @Override
    public void inspectOpening(byte[] bytes, int from, int to) throws IOException {
        Json.refuseDocument(bytes, from, to);
    }

    @Override
    public @Nullable ParsedRecord parse(byte[] bytes, int from, int to) throws BadLineException {
        if (Bytes.isBlank(bytes, from, to)) return null;
        Json.refuseMark(bytes, from, to);
        char[] line = new char[to - from];
        for (int i = 0; i < line.length; i++) {
            line[i] = (char) (bytes[from + i] >= 0 ? bytes[from + i] : RAW_BYTE_BASE | (bytes[from + i] & 0xFF));
        }
        try (JsonParser parser = Json.FACTORY.createParser(line)) {
            parser.enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw new BadLineException("an envelope is a JSON object, and this is not");
            }
            Fields envelope = new Fields();
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                parser.nextToken();
                envelope.read(name, parser);
            }
            Json.expectEnd(parser);
            return envelope.toRecord(template);
        } catch (IOException e) {
            String cause = String.valueOf(Json.explain(e).getMessage());
            throw new BadLineException(RAW_BYTE_IN_MESSAGE.matcher(cause).replaceAll("byte 0x$1"));
        }
    }

    private static byte @Nullable [] string(String field, JsonParser parser) throws IOException, BadLineException {
        if (parser.currentToken() == JsonToken.VALUE_NULL) return null;
        if (parser.currentToken() != JsonToken.VALUE_STRING) {
            throw new BadLineException("'" + field + "' must be a string or null");
        }
        return toBytes(parser.getText());
    }

    private static byte[] toBytes(String text) throws BadLineException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(text.length());
        for (int i = 0; i < text.length(); ) {
            int c = text.codePointAt(i);
            if (c < 0x80 || (c >= RAW_BYTE_BASE + 0x80 && c <= RAW_BYTE_BASE + 0xFF)) {
                bytes.write(c);
            } else {
                bytes.writeBytes(Utf8.encode(Character.toString(c)));
            }
            i += Character.charCount(c);
        }
        return bytes.toByteArray();
    }

    /** Null and -1 both say that there is none. */
    private static @Nullable Long number(String field, long max, JsonParser parser)
            throws IOException, BadLineException {
        if (parser.currentToken() == JsonToken.VALUE_NULL) return null;
        // Tools that have passed the file through a table write 3 as 3.0 or "3".
        Matcher whole = WHOLE_NUMBER.matcher(parser.getText());
        if (!whole.matches() || Long.parseLong(whole.group(1)) > max) {
            throw new BadLineException("'" + field + "' must be a whole number from -1 to " + max);
        }
        long number = Long.parseLong(whole.group(1));
        return number < 0 ? null : number;
    }

    private static final class Fields {
        private static final long MAX_TIMESTAMP = 999_999_999_999_999_999L;

        private final List<Header> headers = new ArrayList<>();
        private byte @Nullable [] topic;
        private @Nullable Long partition;
        private @Nullable Long timestamp;
        private byte @Nullable [] key;
        private byte @Nullable [] payload;
        private boolean hasPayload;
        private boolean hasRawLine;
        private boolean base64;

        void read(String field, JsonParser parser) throws IOException, BadLineException {
            switch (field) {
                case "version" -> checkVersion(number(field, Integer.MAX_VALUE, parser));
                case "topic" -> topic = string(field, parser);
                case "partition" -> partition = number(field, Integer.MAX_VALUE, parser);
                case "ts" -> timestamp = number(field, MAX_TIMESTAMP, parser);
                case "key" -> key = string(field, parser);
                case "headers" -> readHeaders(parser);
                case "payload" -> {
                    payload = string(field, parser);
                    hasPayload = true;
                }
                case "encoding" -> {
                    base64 = parser.getText().equals("base64");
                    if (!base64) throw new BadLineException("'encoding' must be base64, or left out for text");
                }
                default -> {
                    hasRawLine |= field.equals("raw");
                    parser.skipChildren();
                }
            }
        }

        /** kcat's envelopes have no version. */
        private static void checkVersion(@Nullable Long version) throws BadLineException {
            if (version != null && version > Envelope.VERSION) {
                throw new BadLineException("the envelope has version " + version + ", and this sluice reads up to "
                        + Envelope.VERSION + "; use a newer one");
            }
        }

        /** kcat prints names and values in turn, in one array. An object is taken too. */
        private void readHeaders(JsonParser parser) throws IOException, BadLineException {
            if (parser.currentToken() == JsonToken.VALUE_NULL) return;
            String shape = "'headers' must be an array of names and values in turn, or an object";
            if (!parser.currentToken().isStructStart()) throw new BadLineException(shape);
            for (JsonToken token = parser.nextToken(); !token.isStructEnd(); token = parser.nextToken()) {
                if (token != JsonToken.FIELD_NAME && token != JsonToken.VALUE_STRING) throw new BadLineException(shape);
                String name = Utf8.headerName(toBytes(parser.getText()));
                if (parser.nextToken().isStructEnd()) throw new BadLineException(shape);
                headers.add(new RecordHeader(name, string(name, parser)));
            }
        }

        ParsedRecord toRecord(RecordTemplate template) throws BadLineException {
            // Taking a missing payload as null would turn any JSON file into tombstones.
            if (!hasPayload) {
                throw new BadLineException(
                        hasRawLine
                                ? "this holds a line that never became a record; mend what is in 'raw' and send that"
                                : "no 'payload' field; for JSON that is not an envelope use --format json");
            }
            List<Header> decoded = new ArrayList<>();
            for (Header header : headers) decoded.add(new RecordHeader(header.key(), decode(header.value())));
            return template.replay(
                    topic == null ? null : new String(topic, UTF_8),
                    partition == null ? null : partition.intValue(),
                    timestamp,
                    decode(key),
                    decode(payload),
                    decoded);
        }

        private byte @Nullable [] decode(byte @Nullable [] bytes) throws BadLineException {
            try {
                return base64 && bytes != null ? Base64.getDecoder().decode(bytes) : bytes;
            } catch (IllegalArgumentException e) {
                throw new BadLineException(
                        "'encoding' says base64, but the key, the payload or a header's value is not");
            }
        }
    }
}
