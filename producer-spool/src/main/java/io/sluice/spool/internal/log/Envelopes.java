package io.sluice.spool.internal.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonStringWriter;
import com.grack.nanojson.JsonWriter;
import io.sluice.protocol.internal.record.RecordCursor;
import io.sluice.spool.internal.format.Entry.Records;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stored records as lines of JSON, in format 1 of the command's {@code --failed} file. */
final class Envelopes {
    private static final int VERSION = 1;

    private Envelopes() {}

    static byte[] rejected(Records entry, RecordCursor record, Rejection rejection) {
        JsonStringWriter json = JsonWriter.string().object().value("version", VERSION);
        json.value("reason", rejection.reason());
        json.value("delivery", delivery(rejection.mayBeWritten()));
        json.value("error", rejection.explanation());
        return finish(json, entry, record);
    }

    static byte[] waiting(Records entry, RecordCursor record, boolean mayBeWritten) {
        JsonStringWriter json = JsonWriter.string().object().value("version", VERSION);
        json.value("delivery", delivery(mayBeWritten));
        return finish(json, entry, record);
    }

    private static byte[] finish(JsonStringWriter json, Records entry, RecordCursor record) {
        byte[] key = record.key();
        byte[] value = record.value();
        List<byte @Nullable []> headerValues = new ArrayList<>();
        record.forEachHeader((name, bytes) -> headerValues.add(bytes));
        boolean isText = isText(key) && isText(value) && headerValues.stream().allMatch(Envelopes::isText);
        int partition =
                entry.key().isUnplaced() ? entry.wantedPartition() : entry.key().partition();

        if (!isText) json.value("encoding", "base64");
        json.value("topic", entry.key().topic());
        if (partition >= 0) json.value("partition", partition);
        json.value("ts", entry.shape().baseTimestampMillis() + record.timestampDelta());
        if (!headerValues.isEmpty()) {
            json.array("headers");
            record.forEachHeader((name, bytes) -> json.value(name).value(textOf(bytes, isText)));
            json.end();
        }
        json.value("key", textOf(key, isText)).value("payload", textOf(value, isText));
        return (json.end().done() + "\n").getBytes(UTF_8);
    }

    private static String delivery(boolean mayBeWritten) {
        return mayBeWritten ? "MAYBE_WRITTEN" : "NOT_WRITTEN";
    }

    private static @Nullable String textOf(byte @Nullable [] bytes, boolean isText) {
        if (bytes == null) return null;
        return isText ? new String(bytes, UTF_8) : Base64.getEncoder().encodeToString(bytes);
    }

    /** Whether it is UTF-8 that escaping would not make much longer than Base64 does. */
    private static boolean isText(byte @Nullable [] bytes) {
        if (bytes == null) return true;
        long escapeBytes = 0;
        for (byte next : bytes) escapeBytes += next >= 0 && next < ' ' ? 5 : next == '"' || next == '\\' ? 1 : 0;
        return escapeBytes <= 64 + bytes.length / 3 && Arrays.equals(bytes, new String(bytes, UTF_8).getBytes(UTF_8));
    }
}
