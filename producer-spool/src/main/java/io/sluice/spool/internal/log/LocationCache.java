package io.sluice.spool.internal.log;

import io.sluice.spool.internal.disk.Disk;
import io.sluice.spool.internal.format.Entry;
import io.sluice.spool.internal.format.Entry.Records;
import io.sluice.spool.internal.format.SegmentFormat.Head;
import io.sluice.spool.internal.format.SegmentReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Knows where each batch lies, in a fixed amount of heap. Locations that do not fit go to an index file beside their
 * segment, from which one extent's can be loaded alone. Without it, thousands of partitions that drain at different
 * speeds would each have to read through the whole segment to find their few batches.
 *
 * <p>An index file serves only the run that wrote it, so it is never synced. If it has no room, is removed or is damaged,
 * the locations are found again by reading the segment's heads.
 */
final class LocationCache {
    private static final int MAX_HEAP_BYTES = 6 << 20;

    /** The objects around one extent's rows. */
    private static final int ROWS_OVERHEAD_BYTES = 96;

    private final Disk disk;
    private final SpoolIndex index;
    private final Set<Segment> byLastUse = new LinkedHashSet<>();
    private long heapBytes;
    private long filedBytes;

    /** Null while the directory may only be read. */
    private @Nullable DiskSpace space;

    LocationCache(Disk disk, SpoolIndex index) {
        this.disk = disk;
        this.index = index;
    }

    /** Removes the index files of earlier runs, and writes its own from now on. */
    void useFiles(DiskSpace writable) throws IOException {
        for (String file : disk.list().keySet()) {
            if (Segment.isIndex(file)) disk.delete(file);
        }
        writable.measure();
        space = writable;
    }

    long filedBytes() {
        return filedBytes;
    }

    void add(Extent extent, Location location) throws IOException {
        LocationRows rows = extent.rows == null ? LocationRows.empty(extent) : extent.rows;
        forget(extent);
        rows.add(location);
        keep(extent, rows);
        onUsed(extent.segment);
    }

    /** An extent's unsettled entries that end after a position. */
    List<Location> from(Extent extent, long position) throws IOException {
        return rowsOf(extent).from(position);
    }

    /** Whether {@link #from} would have to read through the segment. */
    boolean isUnknown(Extent extent) {
        return extent.rows == null && extent.filedEnd == 0;
    }

    /** Returns the size of the entries that are newly settled. */
    long dropSettled(Extent extent, long position) throws IOException {
        LocationRows rows = rowsOf(extent);
        long settledBytes = rows.dropSettled(position);
        if (extent.filedEnd > 0) describeFiled(extent, rows.bytes());
        return settledBytes;
    }

    void forget(Extent extent) {
        if (extent.rows != null) heapBytes -= ROWS_OVERHEAD_BYTES + extent.rows.heapBytes();
        extent.rows = null;
    }

    /** For a segment that leaves the log, and for all of them when the log is closed. */
    void remove(Segment segment) throws IOException {
        byLastUse.remove(segment);
        deleteFile(segment);
    }

    private LocationRows rowsOf(Extent extent) throws IOException {
        if (extent.rows == null && extent.filedEnd > 0 && !load(extent)) deleteFile(extent.segment);
        if (extent.rows == null) scan(extent.segment);
        onUsed(extent.segment);
        return Objects.requireNonNull(extent.rows);
    }

    private void keep(Extent extent, LocationRows rows) {
        extent.rows = rows;
        heapBytes += ROWS_OVERHEAD_BYTES + rows.heapBytes();
    }

    /** Makes room at the cost of other segments. It makes more than it must, since each eviction visits many extents. */
    private void onUsed(Segment segment) throws IOException {
        byLastUse.remove(segment);
        if (heapBytes > MAX_HEAP_BYTES) {
            while (heapBytes > MAX_HEAP_BYTES * 3 / 4 && !byLastUse.isEmpty()) {
                Segment unused = byLastUse.iterator().next();
                byLastUse.remove(unused);
                file(unused);
                unused.extents.forEach(this::forget);
            }
        }
        byLastUse.add(segment);
    }

    private void file(Segment segment) throws IOException {
        Map<Extent, ByteBuffer> unfiled = new HashMap<>();
        List<ByteBuffer> contents = new ArrayList<>();
        for (Extent extent : segment.extents) {
            if (extent.rows == null || extent.filedEnd > 0) continue;
            ByteBuffer rows = extent.rows.bytes();
            unfiled.put(extent, rows);
            contents.add(rows);
        }
        if (contents.isEmpty() || space == null) return;
        if (!space.appendIfSpare(segment.indexFile(), segment.indexBytes, contents)) return;
        for (Extent extent : segment.extents) {
            ByteBuffer rows = unfiled.get(extent);
            if (rows == null) continue;
            segment.indexBytes += rows.remaining();
            filedBytes += rows.remaining();
            extent.filedEnd = segment.indexBytes;
            describeFiled(extent, rows);
        }
    }

    /** Returns false if the index file no longer holds what was written to it. */
    private boolean load(Extent extent) throws IOException {
        ByteBuffer rows = ByteBuffer.allocate(extent.filedBytes);
        try {
            disk.read(extent.segment.indexFile(), (long) extent.filedEnd - extent.filedBytes, rows);
        } catch (NoSuchFileException removed) {
            return false;
        }
        if (rows.hasRemaining() || checksumOf(rows.flip()) != extent.filedChecksum) return false;
        keep(extent, new LocationRows(extent, rows));
        return true;
    }

    private void deleteFile(Segment segment) throws IOException {
        if (segment.indexBytes == 0) return;
        for (Extent extent : segment.extents) extent.filedEnd = 0;
        Objects.requireNonNull(space).delete(segment.indexFile(), segment.indexBytes);
        filedBytes -= segment.indexBytes;
        segment.indexBytes = 0;
    }

    /** One pass serves all of the segment's extents, since the other queues will soon come to it too. */
    private void scan(Segment segment) throws IOException {
        Map<Extent, Rebuilt> wanted = new HashMap<>();
        for (Extent extent : segment.extents) {
            if (isUnknown(extent)) wanted.put(extent, new Rebuilt(extent));
        }
        segment.reader(disk).read(new SegmentReader.Visitor() {
            @Override
            public boolean checksBodyOf(Entry entry) {
                return entry instanceof Records records && records.isCopy();
            }

            @Override
            public void onEntry(Head head, long offset) {
                if (!(head.entry() instanceof Records records)) return;
                Rebuilt rebuilt = wanted.get(index.extentFrom(records.key(), records.first()));
                if (rebuilt != null) rebuilt.offer(Location.of(records, offset, head.entryBytes()));
            }

            @Override
            public void onBadBytes(long offset, long length, boolean isUnfinished) {
                index.onDamage(segment, offset, length);
            }
        });
        wanted.forEach((extent, rebuilt) -> keep(extent, rebuilt.rows));
    }

    private static void describeFiled(Extent extent, ByteBuffer rows) {
        extent.filedBytes = rows.remaining();
        extent.filedChecksum = checksumOf(rows);
    }

    private static int checksumOf(ByteBuffer rows) {
        CRC32C checksum = new CRC32C();
        checksum.update(rows.duplicate());
        return (int) checksum.getValue();
    }

    /** An extent's rows as a scan finds them. It leaves out settled entries, and second copies of the same records. */
    private static final class Rebuilt {
        final LocationRows rows;
        private final long countedFrom;
        private long end;

        Rebuilt(Extent extent) {
            rows = LocationRows.empty(extent);
            countedFrom = extent.countedFrom;
            end = extent.first;
        }

        void offer(Location location) {
            if (location.first() < end) return;
            end = location.end();
            if (end > countedFrom) rows.add(location);
        }
    }
}
