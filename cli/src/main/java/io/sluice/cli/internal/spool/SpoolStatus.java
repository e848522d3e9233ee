package io.sluice.cli.internal.spool;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.sluice.cli.internal.common.Escaped;
import io.sluice.cli.internal.common.Table;
import io.sluice.cli.internal.common.Units;
import io.sluice.spool.internal.format.PartitionKey;
import io.sluice.spool.internal.log.Damage;
import io.sluice.spool.internal.log.QueueSize;
import io.sluice.spool.internal.log.Spool;
import io.sluice.spool.internal.log.SpoolContents;
import java.io.IOException;
import java.io.PrintStream;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import java.util.function.ToLongFunction;

/** A spool's contents, for people and for programs. */
final class SpoolStatus {
    private final SpoolContents contents;
    private final List<QueueSize> backlogs;
    private final List<String> setAside;
    private final long deadLetterBytes;
    private final long nowMillis;

    SpoolStatus(SpoolContents contents, long nowMillis) throws IOException {
        this.contents = contents;
        this.backlogs = contents.backlogs();
        this.setAside = contents.setAsideFiles();
        this.deadLetterBytes = contents.deadLetterBytes();
        this.nowMillis = nowMillis;
    }

    void print(PrintStream out) {
        if (backlogs.isEmpty()) {
            out.println("No records are waiting.");
        } else {
            String cluster = contents.clusterId().isEmpty() ? "" : " for cluster " + Escaped.of(contents.clusterId());
            out.println("Waiting" + cluster + ": " + Units.count(sum(QueueSize::records), "record") + " ("
                    + Units.size(sum(QueueSize::bytes)) + "), the oldest for " + spoken(oldestAgeSeconds()));
            printTable(out);
        }
        if (deadLetterBytes > 0) {
            out.println(Spool.DEAD_LETTER_FILE + " holds " + Units.size(deadLetterBytes)
                    + " of records that a broker refused.");
        }
        for (Damage damage : contents.damage()) out.println("DAMAGE: " + damage.describe());
        if (contents.lostRecords() > 0) out.println("LOST: at least " + Units.count(contents.lostRecords(), "record"));
        if (contents.tornBytes() > 0) {
            out.println("The last " + Units.count(contents.tornBytes(), "byte") + " are an unfinished write.");
        }
        for (String file : setAside) out.println(file + " was set aside for damage; its other records have been sent.");
    }

    void printJson(PrintStream out) throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = new JsonFactory().createGenerator(text)) {
            json.writeStartObject();
            json.writeStringField("clusterId", contents.clusterId().isEmpty() ? null : contents.clusterId());
            json.writeNumberField("records", sum(QueueSize::records));
            json.writeNumberField("bytes", sum(QueueSize::bytes));
            json.writeNumberField("oldestAgeSeconds", oldestAgeSeconds());
            json.writeNumberField("deadLetterBytes", deadLetterBytes);
            json.writeNumberField("lostRecords", contents.lostRecords());
            json.writeNumberField("tornBytes", contents.tornBytes());
            json.writeArrayFieldStart("partitions");
            for (QueueSize backlog : backlogs) write(backlog, json);
            json.writeEndArray();
            json.writeArrayFieldStart("damage");
            for (Damage damage : contents.damage()) write(damage, json);
            json.writeEndArray();
            json.writeArrayFieldStart("setAside");
            for (String file : setAside) json.writeString(file);
            json.writeEndArray();
            json.writeEndObject();
        }
        out.println(text);
    }

    private void printTable(PrintStream out) {
        Table table = new Table("topic", "partition", "records", "in doubt", "size", "oldest");
        for (QueueSize backlog : backlogs) {
            PartitionKey key = backlog.key();
            table.add(
                    Escaped.of(key.topic()),
                    key.isUnplaced() ? "not chosen" : Integer.toString(key.partition()),
                    Units.grouped(backlog.records()),
                    Units.grouped(contents.recordsInDoubt(key)),
                    Units.size(backlog.bytes()),
                    spoken(ageSeconds(backlog)));
        }
        table.print(out);
    }

    private void write(QueueSize backlog, JsonGenerator json) throws IOException {
        json.writeStartObject();
        json.writeStringField("topic", backlog.key().topic());
        json.writeNumberField("partition", backlog.key().partition());
        json.writeNumberField("records", backlog.records());
        json.writeNumberField("recordsInDoubt", contents.recordsInDoubt(backlog.key()));
        json.writeNumberField("bytes", backlog.bytes());
        json.writeNumberField("oldestAgeSeconds", ageSeconds(backlog));
        json.writeEndObject();
    }

    private static void write(Damage damage, JsonGenerator json) throws IOException {
        json.writeStartObject();
        json.writeStringField("file", damage.file());
        json.writeNumberField("offset", damage.offset());
        json.writeNumberField("bytes", damage.bytes());
        json.writeEndObject();
    }

    private long sum(ToLongFunction<QueueSize> figure) {
        return backlogs.stream().mapToLong(figure).sum();
    }

    private long oldestAgeSeconds() {
        return backlogs.stream().mapToLong(this::ageSeconds).max().orElse(0);
    }

    private long ageSeconds(QueueSize backlog) {
        return Math.max(0, nowMillis - backlog.oldestMillis()) / 1000;
    }

    private static String spoken(long seconds) {
        Duration age = Duration.ofSeconds(seconds);
        if (age.toDays() >= 2) return age.toDays() + " d";
        if (age.toHours() >= 2) return age.toHours() + " h";
        return age.toMinutes() >= 2 ? age.toMinutes() + " min" : seconds + " s";
    }
}
