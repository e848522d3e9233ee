package io.sluice.spool.internal.log;

import io.sluice.protocol.internal.record.RecordCursor;
import io.sluice.spool.internal.disk.Disk;
import io.sluice.spool.internal.disk.FileDisk;
import io.sluice.spool.internal.format.Entry.Cursor;
import io.sluice.spool.internal.format.PartitionKey;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;

/** A look into a spool's directory that changes nothing, and checks every byte. */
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

    /** By topic and partition, with a topic's unplaced records last, as they are its youngest. */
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

    /** Writes every waiting record as an envelope, each partition's in order, and returns their number. */
    public long export(OutputStream out) throws IOException {
        long records = 0;
        try (LogReader reader = new LogReader(disk, recovered.index)) {
            // Segment by segment where it can be, so that no segment's heads are read once for each partition.
            PriorityQueue<Export> partitions = new PriorityQueue<>(Comparator.comparingLong(Export::turn));
            for (QueueSize backlog : backlogs()) partitions.add(new Export(recovered.index.queue(backlog.key()), out));
            for (Export next = partitions.poll(); next != null; next = partitions.poll()) {
                records += next.writeExtent(reader);
                if (next.queue.extentFrom(next.position) != null) partitions.add(next);
            }
        }
        return records;
    }

    /** How far the export of one queue has got. */
    private static final class Export implements LogReader.Taker {
        final QueueIndex queue;
        long position;
        private final OutputStream out;

        Export(QueueIndex queue, OutputStream out) {
            this.queue = queue;
            this.position = queue.cursor.settled();
            this.out = out;
        }

        long turn() {
            return queue.key.isUnplaced() ? Long.MAX_VALUE : nextExtent().segment.number;
        }

        long writeExtent(LogReader reader) throws IOException {
            long first = position;
            long end = reader.walk(queue, first, this);
            long written = position - first;
            position = end;
            return written;
        }

        @Override
        public boolean goesOnTo(Extent next, boolean isUnknown) {
            return false;
        }

        @Override
        public boolean take(LogReader.Stored from, RecordCursor record) throws IOException {
            out.write(Envelopes.waiting(from.entry(), record, position++ < queue.cursor.numberedEnd()));
            return true;
        }

        private Extent nextExtent() {
            return Objects.requireNonNull(queue.extentFrom(position));
        }
    }
}
