package io.sluice.cli.internal.produce;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.sluice.cli.internal.common.UsageException;
import io.sluice.cli.internal.input.EnvelopeFormat;
import io.sluice.producer.Header;
import io.sluice.producer.ProducerRecord;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The file of {@code --failed}: one envelope per failure, each written out at once. Not thread-safe. */
final class FailedFile implements AutoCloseable {
    private static final String ENVELOPE_START = "{\"version\":";

    private final Path path;
    private final JsonGenerator json;

    private FailedFile(Path path, JsonGenerator json) {
        this.path = path;
        this.json = json;
    }

    /** Only a run that goes on from a checkpoint adds to a file that has failures already. */
    static FailedFile open(Path path, boolean resumes) {
        boolean hasContents = Files.isRegularFile(path) && path.toFile().length() > 0;
        if (hasContents && !resumes) {
            throw new UsageException(
                    path + " is not empty, and --failed never overwrites; remove it or name another file");
        }
        try {
            if (hasContents) cutUnfinishedLine(path);
            // A FileOutputStream, unlike a channel, survives the interrupt that Ctrl-C brings.
            JsonGenerator json = new JsonFactory().createGenerator(new FileOutputStream(path.toFile(), hasContents));
            return new FailedFile(path, json.setRootValueSeparator(null));
        } catch (IOException e) {
            throw new UsageException("--failed cannot write " + e.getMessage());
        }
    }

    /** A kill can leave half an envelope. The checkpoint has not passed its line, so it comes again. */
    private static void cutUnfinishedLine(Path path) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            byte[] start = new byte[(int) Math.min(file.length(), ENVELOPE_START.length())];
            file.readFully(start);
            UsageException.require(
                    ENVELOPE_START.startsWith(new String(start, UTF_8)),
                    path + " holds something other than failures; name another file for --failed");
            long end = file.length();
            file.seek(end - 1);
            if (file.read() == '}') {
                file.write('\n'); // an editor may save a whole line so
                return;
            }
            for (file.seek(end - 1); end > 0 && file.read() != '\n'; file.seek(Math.max(0, end - 1))) end--;
            file.setLength(end);
        }
    }

    Path path() {
        return path;
    }

    void keepRecord(InputLine place, FailureCause cause, ProducerRecord<byte[], byte[]> record) throws IOException {
        boolean text = isText(record.key()) && isText(record.value());
        for (Header header : record.headers()) text &= isText(header.value());
        begin(place, cause, text);
        writeAllButValue(record, text);
        json.writeFieldName("payload");
        write(record.value(), text);
        end();
    }

    void keepLine(InputLine place, FailureCause cause, byte[] line) throws IOException {
        boolean text = isText(line);
        begin(place, cause, text);
        json.writeFieldName("raw");
        write(line, text);
        end();
    }

    /** Copies a line too long for memory. If the rest of its record is known, the envelope can be sent again. */
    void keepLongLine(
            InputLine place, FailureCause cause, @Nullable ProducerRecord<byte[], byte[]> rest, InputStream line)
            throws IOException {
        begin(place, cause, false);
        if (rest != null) writeAllButValue(rest, false);
        json.writeFieldName(rest != null ? "payload" : "raw");
        json.writeBinary(line, -1);
        end();
    }

    private void begin(InputLine place, FailureCause cause, boolean text) throws IOException {
        json.writeStartObject();
        json.writeNumberField("version", EnvelopeFormat.VERSION);
        json.writeStringField("reason", cause.reason());
        json.writeStringField("delivery", cause.delivery().name());
        json.writeStringField("error", cause.explanation());
        json.writeStringField("file", place.source());
        json.writeNumberField("line", place.line());
        if (!text) json.writeStringField("encoding", "base64");
    }

    private void writeAllButValue(ProducerRecord<byte[], byte[]> record, boolean text) throws IOException {
        Integer partition = record.partition();
        Long timestamp = record.timestamp();
        json.writeStringField("topic", record.topic());
        if (partition != null) json.writeNumberField("partition", partition);
        if (timestamp != null) json.writeNumberField("ts", timestamp);
        if (record.hasHeaders()) {
            json.writeArrayFieldStart("headers");
            for (Header header : record.headers()) {
                json.writeString(header.key());
                write(header.value(), text);
            }
            json.writeEndArray();
        }
        json.writeFieldName("key");
        write(record.key(), text);
    }

    private void write(byte @Nullable [] bytes, boolean text) throws IOException {
        if (bytes == null) {
            json.writeNull();
        } else if (text) {
            json.writeUTF8String(bytes, 0, bytes.length);
        } else {
            json.writeBinary(bytes);
        }
    }

    private void end() throws IOException {
        json.writeEndObject();
        json.writeRaw('\n');
        json.flush();
    }

    private static boolean isText(byte @Nullable [] bytes) {
        return bytes == null || Arrays.equals(bytes, new String(bytes, UTF_8).getBytes(UTF_8));
    }

    @Override
    public void close() {
        try {
            json.close();
        } catch (IOException ignored) {
            // Each envelope was flushed, and a failure to do so has been reported.
        }
    }
}
