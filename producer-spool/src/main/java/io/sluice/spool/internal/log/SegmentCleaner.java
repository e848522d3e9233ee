package io.sluice.spool.internal.log;

import io.sluice.spool.internal.format.Entry.Records;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Frees the disk. A segment goes when all of its records are settled. When a stalled partition keeps a few records in
 * each of many segments, those are copied to the end of the log, so that the segments can go all the same.
 */
final class SegmentCleaner {
    /** New records wait while a step runs, so a segment of tiny batches is copied in several. */
    private static final int STEP_ENTRIES = 4096;

    private record Copy(LogWriter.Item item, Segment segment) {}

    private final Spool.Parts spool;
    private final SpoolIndex index;
    private final LogWriter writer;
    private final DiskSpace space;
    private final boolean syncsAlways;

    /** The segment that the last step copied from. */
    private @Nullable Segment copying;

    SegmentCleaner(Spool.Parts spool, boolean syncsAlways) {
        this.spool = spool;
        this.index = spool.index();
        this.writer = spool.writer();
        this.space = spool.space();
        this.syncsAlways = syncsAlways;
    }

    /** Returns whether it copied records, in which case there may be more to copy. */
    boolean clean() throws IOException {
        Segment head = writer.head();
        if (head != null && shouldEndEarly(head)) writer.startSegment();
        discardSettled();
        Segment sparse = isWorthFinishing(copying) ? copying : sparsestWorthCopying();
        copying = sparse;
        if (sparse == null) return false;
        copySomeForward(sparse);
        discardSettled();
        return true;
    }

    /** For a log that is closed with nothing in it. Oldest first, so that no record outlasts its cursor. */
    void discardAll() throws IOException {
        writer.announceLeaving(index.segments.values());
        try {
            writer.writeCursors();
        } catch (WriteRefusedException full) {
            return; // the next start removes them
        }
        if (syncsAlways) writer.sync();
        for (Segment segment : List.copyOf(index.segments.values())) {
            writer.discard(segment);
            if (syncsAlways) writer.sync();
        }
    }

    /** Delivered records should not stay on disk while all is quiet, nor old cursors take a full spool's last bytes. */
    private boolean shouldEndEarly(Segment head) {
        return (head.isIdle && head.extents.isEmpty() && head.hasHeldRecords)
                || (space.roomToWork() < 0 && head.bytes > space.segmentBytes() / 8 && head.entries > 2);
    }

    private void discardSettled() throws IOException {
        List<Segment> settled = new ArrayList<>(0);
        for (Segment segment : index.segments.values()) {
            if (segment.extents.isEmpty() && !segment.equals(writer.head())) settled.add(segment);
        }
        writer.announceLeaving(settled);
        for (Segment segment : settled) {
            if (writer.head() == null) writer.startSegment(); // some segment must say whose log this is
            writer.markDamagedSegments();
            for (QueueIndex queue : segment.queuesWithEntries) {
                // Without its cursor, a queue's settled records in other segments would be sent again.
                if (segment.equals(queue.cursorSegment) && queue.segmentsWithEntries > 1) writer.rewriteCursor(queue);
            }
            writer.writeCursors();
            if (syncsAlways) writer.sync();
            writer.discard(segment);
        }
    }

    /** Copying waits until the waste matters, and leaves alone a segment that is still being emptied. */
    private @Nullable Segment sparsestWorthCopying() {
        Segment sparsest = null;
        long wastedBytes = 0;
        for (Segment segment : index.segments.values()) {
            if (segment.isIdle && !segment.equals(writer.head()) && segment.liveBytes <= segment.bytes * 3 / 4) {
                wastedBytes += segment.bytes - segment.liveBytes;
                if (sparsest == null || segment.liveBytes < sparsest.liveBytes) sparsest = segment;
            }
        }
        boolean matters = wastedBytes > Math.min(space.capacityBytes() / 4, space.roomToAccept());
        return matters && sparsest != null && sparsest.liveBytes <= space.roomToWork() ? sparsest : null;
    }

    private boolean isWorthFinishing(@Nullable Segment segment) {
        return segment != null && !segment.extents.isEmpty() && segment.liveBytes <= space.roomToWork();
    }

    private void copySomeForward(Segment source) throws IOException {
        List<Extent> extents = new ArrayList<>();
        List<Copy> copies = new ArrayList<>();
        List<LogWriter.Item> unwritten = new ArrayList<>();
        long unwrittenBytes = 0;
        for (Extent extent : source.extents) {
            if (copies.size() + unwritten.size() >= STEP_ENTRIES) break;
            extents.add(extent);
            for (Location location : index.locations.from(extent, extent.queue.cursor.settled())) {
                LogReader.Stored stored = spool.reader().load(source, location);
                if (stored == null) continue;
                unwritten.add(new LogWriter.Item(stored.entry().copied(), List.of(stored.body())));
                unwrittenBytes += location.bytes();
                if (unwrittenBytes >= space.writeBytes()) {
                    write(unwritten, copies);
                    unwrittenBytes = 0;
                }
            }
        }
        write(unwritten, copies);
        writer.syncWithDirectory();
        extents.forEach(index::remove);
        for (Copy copy : copies) spool.index(copy.item(), copy.segment());
    }

    private void write(List<LogWriter.Item> items, List<Copy> copies) throws IOException {
        Segment segment = writer.write(items);
        for (LogWriter.Item item : items) {
            // Noted at once: if a later write is refused, these copies stay behind and still need their cursor.
            index.noteEntry(index.queue(((Records) item.entry).key()), segment);
            copies.add(new Copy(item, segment));
        }
        items.clear();
    }
}
