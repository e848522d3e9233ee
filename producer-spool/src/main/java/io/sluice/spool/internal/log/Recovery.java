package io.sluice.spool.internal.log;

import io.sluice.spool.internal.disk.Disk;
import io.sluice.spool.internal.format.Entry;
import io.sluice.spool.internal.format.Entry.Cursor;
import io.sluice.spool.internal.format.Entry.Owner;
import io.sluice.spool.internal.format.Entry.Records;
import io.sluice.spool.internal.format.PartitionKey;
import io.sluice.spool.internal.format.SegmentFormat.Head;
import io.sluice.spool.internal.format.SegmentReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Builds the index from what is on disk, and changes no segment. It reads the heads of all entries but the bodies
 * only of the last segment, of damaged ones and of copies, so a large backlog opens quickly. Other bodies are checked when they are sent.
 */
final class Recovery implements SegmentReader.Visitor {
    private record Part(Records entry, long offset, int bytes) {}

    final SpoolIndex index;

    /** Null if the directory held no log. */
    @Nullable
    Owner owner;

    /** Also counts segments that were set aside, so that no name is used twice. */
    long lastSegmentNumber;

    /** How much of the last segment's end is an interrupted write. It is already left out of that segment's size. */
    long tornBytes;

    /** When the newest record was stored. */
    long newestMillis;

    private final Disk disk;
    private final Consumer<Damage> damageListener;
    private final boolean checksAllBodies;

    /**
     * Records that were moved out of an unassigned queue count once any other entry follows them, since none is written
     * until they are all synced. These are still waiting for that.
     */
    private final List<Part> placed = new ArrayList<>();

    private Segment segment = new Segment(0);
    private Segment ownerSegment = segment;
    private boolean isLast;
    private long tornFrom = Long.MAX_VALUE;

    /** Finds the segments, and throws if any is in a newer format. {@link #read} does the rest. */
    Recovery(Disk disk, boolean checksAllBodies, Consumer<Damage> damageListener) throws IOException {
        this.disk = disk;
        this.damageListener = damageListener;
        this.index = new SpoolIndex(disk, damageListener);
        this.checksAllBodies = checksAllBodies;
        findSegments();
        for (Segment found : index.segments.values()) {
            found.reader(disk).checkVersion();
        }
    }

    void read() throws IOException {
        for (Segment found : index.segments.values()) {
            commitPlaced();
            segment = found;
            isLast = index.segments.higherKey(found.number) == null;
            found.reader(disk).read(this);
        }
        endLog();
        long missingBytes = owner == null ? 0 : owner.earlierBytes() - index.bytesBefore(ownerSegment.number);
        if (missingBytes > 0) damageListener.accept(new Damage(ownerSegment.file(), -1, missingBytes));
    }

    /** What one recovery leaves out as damaged, every later one must: the positions may have been given to other records. */
    @Override
    public boolean checksBodyOf(Entry entry) {
        return checksAllBodies || isLast || segment.isDamaged || (entry instanceof Records records && records.isCopy());
    }

    @Override
    public void onEntry(Head head, long offset) throws IOException {
        Entry entry = head.entry();
        if (entry instanceof Records records && records.placedUpTo() > 0) {
            placed.add(new Part(records, offset, head.entryBytes()));
            return;
        }
        commitPlaced();
        if (entry instanceof Records records) {
            add(new Part(records, offset, head.entryBytes()));
        } else if (entry instanceof Cursor cursor) {
            QueueIndex queue = queueOfEntry(cursor.key());
            queue.cursorSegment = segment;
            if (cursor.settled() >= queue.cursor.settled()) queue.cursor = cursor;
        } else {
            owner = (Owner) entry;
            ownerSegment = segment;
        }
    }

    @Override
    public void onBadBytes(long offset, long length, boolean isUnfinished) {
        if (isLast && isUnfinished && !segment.isDamaged) {
            tornFrom = offset;
        } else {
            index.onDamage(segment, offset, length);
        }
    }

    private void findSegments() throws IOException {
        for (Map.Entry<String, Long> file : disk.list().entrySet()) {
            Segment found = Segment.named(file.getKey());
            if (found == null) continue;
            lastSegmentNumber = Math.max(lastSegmentNumber, found.number);
            found.bytes = file.getValue();
            if (file.getKey().equals(found.file()) && index.segments.put(found.number, found) != null) {
                throw new IOException("two files claim to be segment " + found.number + "; move one of them away");
            }
        }
    }

    /** A second entry for the same records is a copy whose original had not been deleted yet. */
    private void add(Part part) throws IOException {
        Records entry = part.entry();
        newestMillis = Math.max(newestMillis, entry.storedMillis());
        QueueIndex queue = queueOfEntry(entry.key());
        if (!queue.holdsAnyOf(entry.first(), entry.end())) {
            index.add(queue, segment, Location.of(entry, part.offset(), part.bytes()));
        }
    }

    private void commitPlaced() throws IOException {
        for (Part part : placed) {
            add(part);
            QueueIndex source = queueOfEntry(part.entry().key().unassigned());
            if (part.entry().placedUpTo() > source.cursor.settled()) {
                source.cursor = Cursor.at(source.key, part.entry().placedUpTo());
            }
        }
        placed.clear();
    }

    private void endLog() throws IOException {
        if (!placed.isEmpty() && canBePlacedAgain(placed.get(0).entry())) {
            tornFrom = placed.get(0).offset();
            placed.clear();
        }
        commitPlaced();
        tornBytes = Math.max(0, segment.bytes - tornFrom);
        segment.bytes -= tornBytes;
        for (QueueIndex queue : List.copyOf(index.queues())) {
            if (queue.cursorSegment == null && queue.cursor.settled() == 0 && !queue.isEmpty()) {
                queue.cursor = Cursor.at(queue.key, queue.extents.firstKey()); // its cursor went with its last records
            }
            index.move(queue, queue.cursor);
            if (queue.isEmpty()) {
                queue.cursor = Cursor.at(queue.key, queue.end);
                queue.isForgotten = true;
            }
        }
    }

    private boolean canBePlacedAgain(Records part) {
        QueueIndex source = index.queue(part.key().unassigned());
        return source.cursor.settled() < part.placedUpTo()
                && source.holdsAnyOf(part.placedUpTo() - 1, part.placedUpTo());
    }

    private QueueIndex queueOfEntry(PartitionKey key) {
        QueueIndex queue = index.queue(key);
        index.noteEntry(queue, segment);
        return queue;
    }
}
