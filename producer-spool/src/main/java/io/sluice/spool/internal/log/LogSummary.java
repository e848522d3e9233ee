package io.sluice.spool.internal.log;

import io.sluice.spool.internal.disk.Disk;
import io.sluice.spool.internal.disk.FileDisk;
import io.sluice.spool.internal.disk.LogDirectories;
import java.io.IOException;
import java.nio.file.Path;

/**
 * What a log holds, by its entries' heads. Reading it takes no lock and changes nothing.
 *
 * @param clusterId empty if no cluster has answered yet
 */
public record LogSummary(String clusterId, long records) {
    public static LogSummary of(Path log) throws IOException {
        try (Disk disk = FileDisk.openToWatch(log)) {
            Recovery recovered = new Recovery(disk, false, damage -> {});
            recovered.read();
            long records = recovered.index.queues().stream()
                    .mapToLong(queue -> queue.backlog().records())
                    .sum();
            return new LogSummary(recovered.owner == null ? "" : recovered.owner.clusterId(), records);
        }
    }

    /** How many records wait in all the logs of a {@code spool.dir}. */
    public static long recordsOfAll(Path spoolDirectory) throws IOException {
        long records = 0;
        for (Path log : LogDirectories.in(spoolDirectory)) records += of(log).records();
        return records;
    }

    /** A log that was closed with no records has no segments. This only lists the directory. */
    public static boolean mayHoldRecords(Path log) throws IOException {
        return FileDisk.sizesIn(log).keySet().stream()
                .anyMatch(file -> Segment.named(file) != null && !Segment.isSetAside(file));
    }

    /** What the log's files take of {@code spool.max.bytes}. This only lists the directory. */
    public static long usedBytes(Path log) throws IOException {
        return DiskSpace.bytesOfLog(FileDisk.sizesIn(log));
    }
}
