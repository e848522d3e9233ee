package io.sluice.cli.internal.spool;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.sluice.cli.internal.common.Escaped;
import io.sluice.cli.internal.common.Table;
import io.sluice.cli.internal.common.Units;
import io.sluice.cli.internal.spool.SpoolLogs.Log;
import io.sluice.spool.internal.format.PartitionKey;
import io.sluice.spool.internal.log.Damage;
import io.sluice.spool.internal.log.QueueSize;
import io.sluice.spool.internal.log.Spool;
import io.sluice.spool.internal.log.SpoolContents;
import java.io.IOException;
import java.io.PrintStream;
import java.io.StringWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** A spool's contents, for people and for programs. */
final class SpoolStatus {
    private final SpoolLogs logs;
    private final List<QueueSize> backlogs = new ArrayList<>();
    private final List<String> setAside = new ArrayList<>();
    private final Map<String, Long> deadLetterBytesByFile = new LinkedHashMap<>();
    private final long tornBytes;
    private final long nowMillis;

    SpoolStatus(SpoolLogs logs, long nowMillis) throws IOException {
        this.logs = logs;
        this.nowMillis = nowMillis;
        tornBytes =
                logs.all().stream().mapToLong(log -> log.contents().tornBytes()).sum();
        for (Log log : logs.all()) {
            backlogs.addAll(log.contents().backlogs());
            for (String file : log.contents().setAsideFiles()) setAside.add(log.prefix() + file);
            long bytes = log.contents().deadLetterBytes();
            if (bytes > 0) deadLetterBytesByFile.put(log.prefix() + Spool.DEAD_LETTER_FILE, bytes);
        }
    }

    void print(PrintStream out) {
        if (backlogs.isEmpty()) out.println("No records are waiting.");
        for (Log log : logs.all()) printBacklog(log, out);
        deadLetterBytesByFile.forEach((file, bytes) ->
                out.println(file + " holds " + Units.size(bytes) + " of records that a broker refused."));
        for (Damage damage : logs.damage()) out.println("DAMAGE: " + damage.describe());
        if (logs.lostRecords() > 0) out.println("LOST: at least " + Units.count(logs.lostRecords(), "record"));
        if (tornBytes > 0) out.println("The last " + Units.count(tornBytes, "byte") + " are an unfinished write.");
        for (String file : setAside) out.println(file + " was set aside for damage; its other records have been sent.");
    }

    void printJson(PrintStream out) throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = new JsonFactory().createGenerator(text)) {
            json.writeStartObject();
            json.writeStringField("clusterId", onlyClusterId());
            json.writeNumberField("records", sum(backlogs, QueueSize::records));
            json.writeNumberField("bytes", sum(backlogs, QueueSize::bytes));
            json.writeNumberField("oldestAgeSeconds", oldestAgeSeconds(backlogs));
            json.writeNumberField(
                    "deadLetterBytes",
                    deadLetterBytesByFile.values().stream()
                            .mapToLong(Long::longValue)
                            .sum());
            json.writeNumberField("lostRecords", logs.lostRecords());
            json.writeNumberField("tornBytes", tornBytes);
            json.writeArrayFieldStart("partitions");
            for (Log log : logs.all()) {
                for (QueueSize backlog : log.contents().backlogs()) write(log, backlog, json);
            }
            json.writeEndArray();
            json.writeArrayFieldStart("damage");
            for (Damage damage : logs.damage()) write(damage, json);
            json.writeEndArray();
            json.writeArrayFieldStart("setAside");
            for (String file : setAside) json.writeString(file);
            json.writeEndArray();
            json.writeEndObject();
        }
        out.println(text);
    }

    private void printBacklog(Log log, PrintStream out) {
        SpoolContents contents = log.contents();
        List<QueueSize> waiting = contents.backlogs();
        if (waiting.isEmpty()) return;
        String place = log.prefix().isEmpty() ? "" : " in " + log.prefix();
        String cluster = contents.clusterId().isEmpty() ? "" : " for cluster " + Escaped.of(contents.clusterId());
        out.println("Waiting" + place + cluster + ": " + Units.count(sum(waiting, QueueSize::records), "record") + " ("
                + Units.size(sum(waiting, QueueSize::bytes)) + "), the oldest for "
                + spoken(oldestAgeSeconds(waiting)));
        Table table = new Table("topic", "partition", "records", "in doubt", "size", "oldest");
        for (QueueSize backlog : waiting) {
            PartitionKey key = backlog.key();
            table.add(
                    Escaped.of(key.topic()),
                    key.isUnassigned() ? "not chosen" : Integer.toString(key.partition()),
                    Units.grouped(backlog.records()),
                    Units.grouped(contents.recordsInDoubt(key)),
                    Units.size(backlog.bytes()),
                    spoken(ageSeconds(backlog)));
        }
        table.print(out);
    }

    private void write(Log log, QueueSize backlog, JsonGenerator json) throws IOException {
        SpoolContents contents = log.contents();
        json.writeStartObject();
        json.writeStringField("topic", backlog.key().topic());
        json.writeNumberField("partition", backlog.key().partition());
        json.writeNumberField("records", backlog.records());
        json.writeNumberField("recordsInDoubt", contents.recordsInDoubt(backlog.key()));
        json.writeNumberField("bytes", backlog.bytes());
        json.writeNumberField("oldestAgeSeconds", ageSeconds(backlog));
        json.writeStringField("log", log.prefix());
        json.writeStringField("clusterId", contents.clusterId().isEmpty() ? null : contents.clusterId());
        json.writeEndObject();
    }

    private static void write(Damage damage, JsonGenerator json) throws IOException {
        json.writeStartObject();
        json.writeStringField("file", damage.file());
        json.writeNumberField("offset", damage.offset());
        json.writeNumberField("bytes", damage.bytes());
        json.writeEndObject();
    }

    /** Null if no cluster has answered yet, or if the logs are for several. */
    private @Nullable String onlyClusterId() {
        List<String> ids = logs.all().stream()
                .map(log -> log.contents().clusterId())
                .filter(id -> !id.isEmpty())
                .distinct()
                .toList();
        return ids.size() == 1 ? ids.get(0) : null;
    }

    private static long sum(List<QueueSize> queues, ToLongFunction<QueueSize> figure) {
        return queues.stream().mapToLong(figure).sum();
    }

    private long oldestAgeSeconds(List<QueueSize> queues) {
        return queues.stream().mapToLong(this::ageSeconds).max().orElse(0);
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
