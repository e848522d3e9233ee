package io.sluice.spool.internal.log;

import io.sluice.spool.internal.disk.Disk;
import io.sluice.spool.internal.disk.FileDisk;
import io.sluice.spool.internal.format.Entry.Cursor;
import io.sluice.spool.internal.format.PartitionKey;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** A look into one log that changes nothing, and checks every byte. */
public final class SpoolContents {
    private final Disk disk;
    private final Recovery recovered;
    private final List<Damage> damage = new ArrayList<>();

    public SpoolContents(Disk disk) throws IOException {
        this.disk = disk;
        this.recovered = new Recovery(disk, true, damage::add);
        recovered.read();
    }

    /** Whether the directory has any of the files that a spool makes. */
    public static boolean isSpool(Disk disk) throws IOException {
        return disk.list().keySet().stream()
                .anyMatch(file -> Segment.named(file) != null || file.equals(FileDisk.LOCK_FILE));
    }

    /** Empty if no cluster has answered yet. */
    public String clusterId() {
        return recovered.owner == null ? "" : recovered.owner.clusterId();
    }

    /** By topic and partition, with a topic's unassigned records last, as they are its youngest. */
    public List<QueueSize> backlogs() {
        return recovered.index.queues().stream()
                .filter(queue -> !queue.isEmpty())
                .map(QueueIndex::backlog)
                .sorted(Comparator.comparing(
                                (QueueSize backlog) -> backlog.key().topic())
                        .thenComparingLong(
                                backlog -> Integer.toUnsignedLong(backlog.key().partition())))
                .toList();
    }

    /** How many of a backlog's oldest records may have reached Kafka already. */
    public long recordsInDoubt(PartitionKey key) {
        Cursor cursor = recovered.index.queue(key).cursor;
        return cursor.numberedEnd() - cursor.settled();
    }

    /** How many records are missing from between others, by their positions. */
    public long lostRecords() {
        return recovered.index.queues().stream()
                .mapToLong(queue ->
                        queue.end - queue.cursor.settled() - queue.backlog().records())
                .sum();
    }

    /** How much of the log's end is a write that a crash interrupted, or that is under way. */
    public long tornBytes() {
        return recovered.tornBytes;
    }

    public boolean isSound() {
        return damage.isEmpty() && lostRecords() == 0;
    }

    public List<Damage> damage() {
        return List.copyOf(damage);
    }

    /** The damaged segments from which nothing more will be sent. */
    public List<String> setAsideFiles() throws IOException {
        return disk.list().keySet().stream().filter(Segment::isSetAside).toList();
    }

    public long deadLetterBytes() throws IOException {
        return disk.list().getOrDefault(DeadLetters.FILE, 0L);
    }

    SpoolIndex index() {
        return recovered.index;
    }

    LogReader newReader() {
        return new LogReader(disk, recovered.index, Spool.Levels.DEFAULT);
    }
}
