package io.sluice.spool.internal.envelope;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.grack.nanojson.JsonStringWriter;
import com.grack.nanojson.JsonWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes one line of format 1. First describe what happened and the record, then ask for the line with its content. The
 * content is the record's {@code payload}, or a {@code raw} line of input if no record was described.
 */
public final class Envelope {
    public static final int VERSION = 1;

    /** How every line begins. */
    public static final String START = "{\"version\":";

    private static final String END_OF_LAST_STRING = "\"}\n";

    /** A multiple of three, so that only the last block of Base64 is padded. */
    private static final int BLOCK_BYTES = 3 << 14;

    /** A short value stays readable even if it is mostly control characters. */
    private static final int FREE_ESCAPE_BYTES = 64;

    private final Map<String, Object> outcome = new LinkedHashMap<>();
    private final List<String> headerNames = new ArrayList<>();
    private final List<byte @Nullable []> headerValues = new ArrayList<>();
    private @Nullable String topic;
    private @Nullable Integer partition;
    private @Nullable Long timestampMillis;
    private byte @Nullable [] key;

    private Envelope() {}

    /** For a record that is still to be sent. */
    public static Envelope waiting(boolean mayBeWritten) {
        Envelope envelope = new Envelope();
        envelope.outcome.put("delivery", delivery(mayBeWritten));
        return envelope;
    }

    public static Envelope failed(String reason, boolean mayBeWritten, String error) {
        Envelope envelope = new Envelope();
        envelope.outcome.put("reason", reason);
        envelope.outcome.put("delivery", delivery(mayBeWritten));
        envelope.outcome.put("error", error);
        return envelope;
    }

    private static String delivery(boolean mayBeWritten) {
        return mayBeWritten ? "MAYBE_WRITTEN" : "NOT_WRITTEN";
    }

    /** Says where in the command's input the content was. */
    public Envelope readFrom(String file, long line) {
        outcome.put("file", file);
        outcome.put("line", line);
        return this;
    }

    public Envelope record(
            String topic, @Nullable Integer partition, @Nullable Long timestampMillis, byte @Nullable [] key) {
        this.topic = topic;
        this.partition = partition;
        this.timestampMillis = timestampMillis;
        this.key = key;
        return this;
    }

    public void addHeader(String name, byte @Nullable [] value) {
        headerNames.add(name);
        headerValues.add(value);
    }

    /** The whole line, with its line feed. */
    public byte[] lineWith(byte @Nullable [] content) {
        boolean isText = isText(key) && isText(content) && headerValues.stream().allMatch(Envelope::isText);
        return line(content, isText);
    }

    /** Writes the line for content that is too long to be held in memory. It is always in Base64. */
    public void writeLineWith(InputStream content, OutputStream out) throws IOException {
        byte[] empty = line(new byte[0], false);
        out.write(empty, 0, empty.length - END_OF_LAST_STRING.length());
        for (byte[] block = content.readNBytes(BLOCK_BYTES);
                block.length > 0;
                block = content.readNBytes(BLOCK_BYTES)) {
            out.write(Base64.getEncoder().encode(block));
        }
        out.write(END_OF_LAST_STRING.getBytes(UTF_8));
    }

    private byte[] line(byte @Nullable [] content, boolean isText) {
        JsonStringWriter json = JsonWriter.string().object().value("version", VERSION);
        outcome.forEach(json::value);
        if (!isText) json.value("encoding", "base64");
        if (topic != null) writeRecord(json, isText);
        json.value(topic != null ? "payload" : "raw", textOf(content, isText));
        return (json.end().done() + "\n").getBytes(UTF_8);
    }

    private void writeRecord(JsonStringWriter json, boolean isText) {
        json.value("topic", topic);
        if (partition != null) json.value("partition", partition);
        if (timestampMillis != null) json.value("ts", timestampMillis);
        if (!headerNames.isEmpty()) {
            json.array("headers");
            for (int i = 0; i < headerNames.size(); i++) {
                json.value(headerNames.get(i)).value(textOf(headerValues.get(i), isText));
            }
            json.end();
        }
        json.value("key", textOf(key, isText));
    }

    private static @Nullable String textOf(byte @Nullable [] bytes, boolean isText) {
        if (bytes == null) return null;
        return isText ? new String(bytes, UTF_8) : Base64.getEncoder().encodeToString(bytes);
    }

    /**
     * Whether the bytes are UTF-8 that is worth keeping readable. A run of zero bytes is valid UTF-8 too, but JSON spends
     * six bytes on each, which could take a line past what the command reads back. Quotes, tabs and line ends cost two
     * at most, so no number of them turns text into Base64.
     */
    private static boolean isText(byte @Nullable [] bytes) {
        if (bytes == null) return true;
        long escapeBytes = 0;
        for (byte next : bytes) {
            if (next >= 0 && next < ' ' && next != '\n' && next != '\r' && next != '\t') escapeBytes += 5;
        }
        return escapeBytes <= FREE_ESCAPE_BYTES + bytes.length / 3
                && Arrays.equals(bytes, new String(bytes, UTF_8).getBytes(UTF_8));
    }
}
