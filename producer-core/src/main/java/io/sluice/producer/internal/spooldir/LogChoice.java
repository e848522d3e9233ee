package io.sluice.producer.internal.spooldir;

import io.sluice.spool.internal.disk.FileDisk;
import io.sluice.spool.internal.log.LogSummary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides by the labels which log a new producer gets. The directory's logs must not change hands meanwhile. */
final class LogChoice {
    private static final Logger LOG = LoggerFactory.getLogger(SpoolDirectory.class);

    private record Labelled(SharedLog log, LogLabel label, boolean mayHoldRecords) {}

    private LogChoice() {}

    /**
     * Returns a log that nobody holds: one whose records the producer would send alike, or else an empty one of its
     * cluster, or else a new one.
     */
    static SharedLog take(SharedDirectory directory, LogLabel producer) throws IOException {
        List<Labelled> logs = read(directory, producer);
        if (hasChangedItsServers(logs, producer)) {
            changeServers(logs, producer.servers());
            logs = read(directory, producer);
        }
        logs.sort(Comparator.comparing((Labelled log) -> !log.label().sendsLike(producer))
                .thenComparing(log -> !log.label().clientId().equals(producer.clientId()))
                .thenComparing(log -> !log.mayHoldRecords()));
        for (Labelled log : logs) {
            if (log.label().sendsLike(producer) || (log.label().sharesAServerWith(producer) && !log.mayHoldRecords())) {
                log.log().stopDrainer();
                if (!log.log().isHeld()) return log.log();
            }
        }
        return directory.addLog();
    }

    /**
     * Leaves an empty directory with only its lock. Labels stay if they name several clusters, since they then show that a
     * producer with other servers is another producer, and not the same one with a new address.
     */
    static void removeIfAllEmpty(SharedDirectory directory) throws IOException {
        LogLabel first = null;
        for (SharedLog log : directory.logs()) {
            LogLabel label = LogLabel.read(log.path());
            if (first == null) first = label;
            if (LogSummary.mayHoldRecords(log.path()) || differInServers(first, label)) return;
        }
        for (SharedLog log : directory.logs()) {
            Path path = log.path();
            Files.deleteIfExists(path.resolve(LogLabel.FILE));
            if (!path.equals(directory.path)) FileDisk.deleteIfUnused(path);
        }
    }

    /**
     * Whether the application has been pointed at new addresses, as when a slip in {@code bootstrap.servers} is put right.
     * We assume so if it has only ever used one cluster here, unless its client id shows that this is another producer.
     * Records that know their cluster's id are never sent to another, whatever is assumed.
     */
    private static boolean hasChangedItsServers(List<Labelled> logs, LogLabel producer) throws IOException {
        boolean isNamedOtherwise = !producer.clientId().isEmpty();
        for (Labelled log : logs) {
            LogLabel label = log.label();
            if (log.log().isHeld()
                    || label.sharesAServerWith(producer)
                    || differInServers(logs.get(0).label(), label)) {
                return false;
            }
            isNamedOtherwise &= !label.clientId().isEmpty() && !label.clientId().equals(producer.clientId());
        }
        if (!isNamedOtherwise) return true;
        // Client ids often change at a restart. Records that know no cluster id would then never be sent by anyone.
        for (Labelled log : logs) {
            LogSummary summary = LogSummary.of(log.log().path());
            if (summary.records() > 0 && !summary.clusterId().isEmpty()) return false;
        }
        return true;
    }

    /**
     * Records that know no cluster id would follow the new addresses to any cluster. If another log shows that the old ones
     * have answered, those were no slip, so such records stay with them.
     */
    private static void changeServers(List<Labelled> logs, List<String> servers) throws IOException {
        Map<Labelled, LogSummary> summaries = new LinkedHashMap<>();
        for (Labelled log : logs) summaries.put(log, LogSummary.of(log.log().path()));
        boolean haveAnswered =
                summaries.values().stream().anyMatch(each -> !each.clusterId().isEmpty());
        for (var entry : summaries.entrySet()) {
            Labelled log = entry.getKey();
            LogSummary summary = entry.getValue();
            if (summary.records() > 0 && summary.clusterId().isEmpty()) {
                if (haveAnswered) continue;
                LOG.warn(
                        "Spool {}: its {} records were stored for {}, which never answered, and now go to {}",
                        log.log().path(),
                        summary.records(),
                        String.join(",", log.label().servers()),
                        String.join(",", servers));
            }
            log.label().withServers(servers).write(log.log().path());
        }
    }

    private static boolean differInServers(@Nullable LogLabel one, @Nullable LogLabel other) {
        return one != null && other != null && !one.sharesAServerWith(other);
    }

    /** A log with no label counts as the producer's own. */
    private static List<Labelled> read(SharedDirectory directory, LogLabel producer) throws IOException {
        List<Labelled> logs = new ArrayList<>();
        for (SharedLog log : directory.logs()) {
            LogLabel label = Objects.requireNonNullElse(LogLabel.read(log.path()), producer);
            logs.add(new Labelled(log, label, LogSummary.mayHoldRecords(log.path())));
        }
        return logs;
    }
}
