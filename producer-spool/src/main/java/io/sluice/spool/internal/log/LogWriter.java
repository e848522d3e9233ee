package io.sluice.spool.internal.log;

import io.sluice.spool.internal.disk.Disk;
import io.sluice.spool.internal.format.Entry;
import io.sluice.spool.internal.format.Entry.Owner;
import io.sluice.spool.internal.format.Entry.Records;
import io.sluice.spool.internal.format.SegmentFormat;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The growing end of the log. It writes entries, starts segments, and knows what has not been synced. */
final class LogWriter {
    /** A segment's locations are cached together, so one of tiny batches must not have too many. */
    private static final int MAX_SEGMENT_ENTRIES = 1 << 16;

    /** An entry to write, and then where it went. */
    static final class Item {
        final Entry entry;
        List<ByteBuffer> body;
        long offset;
        int bytes;

        Item(Entry entry, List<ByteBuffer> body) {
            this.entry = entry;
            this.body = body;
        }

        Location location() {
            return Location.of((Records) entry, offset, bytes);
        }
    }

    private interface Appender {
        void append(String file, long size, List<ByteBuffer> bytes) throws IOException;
    }

    private final Disk disk;
    private final SpoolIndex index;
    private final DiskSpace space;
    private final Set<QueueIndex> unwrittenCursors = new LinkedHashSet<>();
    private final Set<Segment> unsynced = new LinkedHashSet<>();
    private final Set<Segment> leaving = new LinkedHashSet<>();
    private Owner owner;
    private boolean isOwnerWritten;
    private boolean isDirectoryUnsynced;
    private long lastSegmentNumber;

    /** Null until the first write: a run never adds to the segments of an earlier one. */
    private @Nullable Segment head;

    LogWriter(Disk disk, SpoolIndex index, DiskSpace space, Owner owner, long lastSegmentNumber) {
        this.disk = disk;
        this.index = index;
        this.space = space;
        this.owner = owner;
        this.lastSegmentNumber = lastSegmentNumber;
    }

    @Nullable
    Segment head() {
        return head;
    }

    Owner owner() {
        return owner;
    }

    /** It is written with the next cursors. */
    void setOwner(Owner next) {
        owner = next;
        isOwnerWritten = false;
    }

    /** Has the next {@link #writeCursors} say that these are not missing once they are gone. */
    void announceLeaving(Collection<Segment> segments) {
        if (leaving.addAll(segments)) isOwnerWritten = false;
    }

    /** Writes the owner again, to see whether the disk takes it. */
    void tryWriting() throws IOException {
        isOwnerWritten = false;
        if (head == null) startSegment();
        else writeCursors();
    }

    /** Has a queue's cursor written by the next {@link #writeCursors}. */
    void rewriteCursor(QueueIndex queue) {
        unwrittenCursors.add(queue);
    }

    void writeCursors() throws IOException {
        List<Item> items = new ArrayList<>();
        boolean hasNews = !isOwnerWritten || !unwrittenCursors.isEmpty();
        if (hasNews && head != null && isFull(head)) startSegment();
        if (!isOwnerWritten && head != null) items.add(ownerItem(head.number));
        for (QueueIndex queue : unwrittenCursors) items.add(new Item(queue.cursor, List.of()));
        if (items.isEmpty()) return;
        Segment segment = write(items);
        for (QueueIndex queue : unwrittenCursors) {
            queue.cursorSegment = segment;
            index.noteEntry(queue, segment);
        }
        unwrittenCursors.clear();
        isOwnerWritten = true;
    }

    /** Writes all of these into the segment that it returns, or none. The caller adds records to the index. */
    Segment write(List<Item> items) throws IOException {
        return write(items, space::appendForBacklog);
    }

    /** Like {@link #write}, for records that the spool did not hold before. */
    Segment writeNew(List<Item> items) throws IOException {
        return write(items, space::appendNew);
    }

    private Segment write(List<Item> items, Appender appender) throws IOException {
        Segment segment = head;
        if (segment == null || isFull(segment)) {
            segment = startSegment();
        }
        append(segment, new ArrayList<>(), items, appender);
        return segment;
    }

    private boolean isFull(Segment segment) {
        return segment.bytes >= space.segmentBytes() || segment.entries >= MAX_SEGMENT_ENTRIES;
    }

    Segment startSegment() throws IOException {
        boolean isFirstOfRun = head == null;
        Segment segment = new Segment(lastSegmentNumber + 1);
        append(
                segment,
                new ArrayList<>(List.of(SegmentFormat.preamble())),
                List.of(ownerItem(segment.number)),
                space::appendForBacklog);
        lastSegmentNumber++;
        index.segments.put(segment.number, segment);
        head = segment;
        isOwnerWritten = true;
        isDirectoryUnsynced = true;
        if (isFirstOfRun) {
            // Whatever else a power loss takes, the next run learns that there was this one.
            disk.sync(segment.file());
            disk.syncDirectory();
        }
        return segment;
    }

    void markUnsynced(Segment segment) {
        unsynced.add(segment);
    }

    /** Gives segments in which damage was found a name that says so, which no later run will delete. */
    void markDamagedSegments() throws IOException {
        for (Segment segment : index.takeNewlyDamaged()) {
            String file = segment.file();
            segment.isDamaged = true;
            disk.rename(file, segment.file());
            unsynced.add(segment);
            isDirectoryUnsynced = true;
        }
    }

    /** Takes a segment with no live records out of the log. */
    void discard(Segment segment) throws IOException {
        if (segment.isDamaged) {
            disk.rename(segment.file(), segment.setAsideFile());
        } else {
            space.delete(segment.file(), segment.bytes);
        }
        index.remove(segment);
        leaving.remove(segment);
        unsynced.remove(segment);
        isDirectoryUnsynced = true;
    }

    boolean hasUnsynced() {
        return isDirectoryUnsynced || !unsynced.isEmpty();
    }

    PendingSync takeUnsynced() {
        PendingSync pending =
                new PendingSync(disk, unsynced.stream().map(Segment::file).toList(), isDirectoryUnsynced);
        unsynced.clear();
        isDirectoryUnsynced = false;
        return pending;
    }

    void sync() throws IOException {
        takeUnsynced().run(false);
    }

    /** For records that move: they must be safe in their new place, even if another thread is still syncing its name. */
    void syncWithDirectory() throws IOException {
        isDirectoryUnsynced = true;
        sync();
    }

    /** Segments that are about to go are not counted. */
    private Item ownerItem(long segmentNumber) {
        long earlierBytes = index.bytesBefore(segmentNumber);
        for (Segment segment : leaving) earlierBytes -= segment.number < segmentNumber ? segment.bytes : 0;
        return new Item(new Owner(owner.clusterId(), owner.bootId(), owner.isSynced(), earlierBytes), List.of());
    }

    private void append(Segment segment, List<ByteBuffer> bytes, List<Item> items, Appender appender)
            throws IOException {
        long end = segment.bytes == 0 ? SegmentFormat.PREAMBLE_BYTES : segment.bytes;
        for (Item item : items) {
            ByteBuffer itemHead = SegmentFormat.encodeHead(item.entry, item.body, segment.number, end);
            item.offset = end;
            item.bytes = itemHead.remaining();
            for (ByteBuffer part : item.body) item.bytes += part.remaining();
            bytes.add(itemHead);
            bytes.addAll(item.body);
            end += item.bytes;
        }
        appender.append(segment.file(), segment.bytes, bytes);
        segment.bytes = end;
        segment.entries += items.size();
        for (Item item : items) item.body = List.of(); // a caller may keep many items, for their locations
        unsynced.add(segment);
    }
}
