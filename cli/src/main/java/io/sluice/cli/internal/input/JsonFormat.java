package io.sluice.cli.internal.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.producer.Header;
import io.sluice.producer.RecordHeader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** JSON Lines. The value is the line, unchanged; its fields may give the key, the timestamp and headers. */
final class JsonFormat implements Format {
    private final RecordTemplate template;
    private final List<String> headerNames = new ArrayList<>();
    private final int keySlot;
    private final int timestampSlot;
    private final TimestampParser timestamps;
    private final JsonFields fields;

    /** A header field is written {@code FIELD} or {@code HEADER=FIELD}. */
    JsonFormat(
            RecordTemplate template,
            @Nullable String keyField,
            @Nullable String timestampField,
            TimestampParser timestamps,
            List<String> headerFields) {
        this.template = template;
        this.timestamps = timestamps;
        List<String> names = new ArrayList<>();
        for (String header : headerFields) {
            int equals = header.indexOf('=');
            headerNames.add(equals < 0 ? header.substring(header.lastIndexOf('/') + 1) : header.substring(0, equals));
            names.add(header.substring(equals + 1));
        }
        keySlot = add(keyField, names);
        timestampSlot = add(timestampField, names);
        fields = new JsonFields(names);
    }

    private static int add(@Nullable String field, List<String> names) {
        if (field == null) return -1;
        names.add(field);
        return names.size() - 1;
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
        byte[] line = Arrays.copyOfRange(bytes, from, to);
        List<byte @Nullable []> values = fields.read(line);
        List<Header> headers = new ArrayList<>();
        for (int i = 0; i < headerNames.size(); i++) headers.add(new RecordHeader(headerNames.get(i), values.get(i)));
        byte[] time = timestampSlot < 0 ? null : values.get(timestampSlot);
        Long timestamp = time == null ? null : timestamps.toMillis(new String(time, UTF_8));
        return template.record(timestamp, keySlot < 0 ? null : values.get(keySlot), line, headers);
    }
}
