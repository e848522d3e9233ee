package io.sluice.cli.internal.produce;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.sluice.cli.internal.common.ExitCode;
import java.io.IOException;
import java.io.PrintStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A {@link Summary} for programs. It is a class of its own so that other runs never load a JSON library. */
final class JsonSummary {
    private JsonSummary() {}

    static void print(Summary summary, PrintStream out) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = new JsonFactory().createGenerator(text)) {
            json.writeStartObject();
            json.writeBooleanField("ok", summary.exitCode() == ExitCode.OK);
            json.writeNumberField("records", summary.records());
            json.writeNumberField("bytes", summary.bytes());
            json.writeNumberField("seconds", Math.round(summary.seconds() * 1000) / 1000.0);
            json.writeNumberField("recordsPerSecond", summary.perSecond(summary.records()));
            json.writeNumberField("bytesPerSecond", summary.perSecond(summary.bytes()));
            json.writeNumberField("emptyLinesSkipped", summary.readLoop().emptySkipped());
            writeFailures(summary.failures(), json);
            writeEnding(summary, json);
            json.writeArrayFieldStart("partitions");
            for (Acknowledgements.Range range : summary.ranges()) write(range, json);
            json.writeEndArray();
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        out.println(text);
    }

    private static void writeFailures(Failures failures, JsonGenerator json) throws IOException {
        json.writeNumberField("failed", failures.count());
        json.writeNumberField("maybeWritten", failures.maybeWritten());
        json.writeObjectFieldStart("failedByReason");
        for (Map.Entry<String, Long> reason : failures.byReason().entrySet()) {
            json.writeNumberField(reason.getKey(), reason.getValue());
        }
        json.writeEndObject();
    }

    private static void writeEnding(Summary summary, JsonGenerator json) throws IOException {
        json.writeBooleanField("interrupted", summary.interrupted());
        write("stoppedAt", summary.readLoop().stoppedAt(), json);
        write("checkpoint", summary.settledUpTo(), json);
        SpoolOutcome spool = summary.spool();
        if (spool != null) {
            json.writeObjectFieldStart("spool");
            json.writeNumberField("waiting", spool.waitingRecords());
            json.writeNumberField("refused", spool.deadLetters());
            json.writeEndObject();
        }
        if (summary.transaction() != TransactionOutcome.NO_TRANSACTION) {
            json.writeStringField("transaction", summary.transaction().name().toLowerCase(Locale.ROOT));
        }
    }

    private static void write(String name, @Nullable InputLine line, JsonGenerator json) throws IOException {
        if (line == null) return;
        json.writeObjectFieldStart(name);
        json.writeStringField("file", line.source());
        json.writeNumberField("line", line.line());
        json.writeEndObject();
    }

    private static void write(Acknowledgements.Range range, JsonGenerator json) throws IOException {
        json.writeStartObject();
        json.writeStringField("topic", range.topic);
        json.writeNumberField("partition", range.partition);
        json.writeNumberField("records", range.records);
        json.writeNumberField("firstOffset", range.firstOffset);
        json.writeNumberField("lastOffset", range.lastOffset);
        json.writeEndObject();
    }
}
