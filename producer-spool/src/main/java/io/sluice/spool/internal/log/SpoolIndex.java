package io.sluice.spool.internal.log;

import io.sluice.spool.internal.disk.Disk;
import io.sluice.spool.internal.format.Entry;
import io.sluice.spool.internal.format.Entry.Cursor;
import io.sluice.spool.internal.format.Entry.Records;
import io.sluice.spool.internal.format.PartitionKey;
import io.sluice.spool.internal.format.SegmentFormat.Head;
import io.sluice.spool.internal.format.SegmentReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * What is where. It holds one {@link Extent} per queue and segment, so it does not grow with each batch. The places of
 * single batches are only cached, and are found again by reading a segment's heads.
 */
final class SpoolIndex {
    private static final int MAX_CACHED_LOCATIONS = 1 << 17;

    /** Oldest first. */
    final NavigableMap<Long, Segment> segments = new TreeMap<>();

    private final Disk disk;
    private final Consumer<Damage> damageListener;
    private final Map<PartitionKey, QueueIndex> queues = new LinkedHashMap<>();
    private final Set<QueueIndex> changed = new LinkedHashSet<>();
    private final Set<Segment> cachedByLastUse = new LinkedHashSet<>();
    private final Set<Segment> newlyDamaged = new LinkedHashSet<>();
    private final Set<List<Long>> reportedDamage = new HashSet<>();
    private int cachedLocations;
    private long lostRecords;

    SpoolIndex(Disk disk, Consumer<Damage> damageListener) {
        this.disk = disk;
        this.damageListener = damageListener;
    }

    QueueIndex queue(PartitionKey key) {
        return queues.computeIfAbsent(key, QueueIndex::new);
    }

    Collection<QueueIndex> queues() {
        return queues.values();
    }

    boolean hasRecords(PartitionKey key) {
        QueueIndex queue = queues.get(key);
        return queue != null && !queue.isEmpty();
    }

    /** The backlogs that have changed since the last call. */
    List<QueueSize> takeChanged() {
        List<QueueSize> backlogs = new ArrayList<>(changed.size());
        for (QueueIndex queue : changed) backlogs.add(queue.backlog());
        changed.clear();
        return backlogs;
    }

    long bytesBefore(long segmentNumber) {
        long bytes = 0;
        for (Segment segment : segments.headMap(segmentNumber).values()) bytes += segment.bytes;
        return bytes;
    }

    /** Counts, once, positions that a read has found no records for. Returns their end. */
    long onHole(QueueIndex queue, long first, long end) {
        lostRecords += Math.max(0, end - Math.max(first, queue.lostUpTo));
        queue.lostUpTo = Math.max(queue.lostUpTo, end);
        return end;
    }

    long lostRecords() {
        return lostRecords;
    }

    void mention(QueueIndex queue, Segment segment) {
        if (segment.mentioned.add(queue)) queue.mentioningSegments++;
    }

    void add(QueueIndex queue, Segment segment, Location location) {
        Extent extent = queue.extentFrom(location.first() - 1);
        if (extent == null || !extent.segment.equals(segment) || extent.end != location.first()) {
            extent = new Extent(queue, segment, location);
            queue.extents.put(extent.first, extent);
            segment.extents.add(extent);
        }
        extent.end = location.end();
        queue.end = Math.max(queue.end, location.end());
        queue.extentRecords += location.records();
        addLiveBytes(extent, location.bytes());
        if (extent.locations != null) {
            extent.locations.add(location);
            countCached(segment, 1);
        }
    }

    void remove(Extent extent) {
        addLiveBytes(extent, -extent.liveBytes);
        extent.queue.extentRecords -= extent.end - extent.first;
        extent.queue.extents.remove(extent.first);
        extent.segment.extents.remove(extent);
        uncache(extent);
    }

    void remove(Segment segment) {
        segments.remove(segment.number);
        cachedByLastUse.remove(segment);
        for (QueueIndex queue : segment.mentioned) queue.mentioningSegments--;
    }

    /** Takes a queue's new cursor, and stops counting what that settles. */
    void move(QueueIndex queue, Cursor cursor) throws IOException {
        long settled = cursor.settled();
        queue.cursor = cursor;
        queue.end = Math.max(queue.end, cursor.numberedEnd());
        while (!queue.isEmpty() && queue.extents.firstEntry().getValue().end <= settled) {
            remove(queue.extents.firstEntry().getValue());
        }
        Extent oldest = queue.extentFrom(settled);
        if (oldest == null || oldest.countedFrom >= settled) return;
        for (Location location : locationsFrom(oldest, oldest.countedFrom)) {
            oldest.oldestMillis = location.storedMillis();
            if (location.end() > settled) break;
            addLiveBytes(oldest, -location.bytes());
        }
        oldest.countedFrom = settled;
        changed.add(queue);
    }

    /** An extent's entries that end after a position. The list is good until the index next changes. */
    List<Location> locationsFrom(Extent extent, long position) throws IOException {
        if (extent.locations == null) cache(extent.segment);
        List<Location> locations = Objects.requireNonNull(extent.locations);
        countCached(extent.segment, 0);
        int low = 0;
        for (int high = locations.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (locations.get(middle).end() <= position) low = middle + 1;
            else high = middle;
        }
        return locations.subList(low, locations.size());
    }

    void onDamage(Segment segment, long offset, long bytes) {
        if (reportedDamage.add(List.of(segment.number, offset))) {
            if (!segment.isDamaged) newlyDamaged.add(segment);
            damageListener.accept(new Damage(segment.file(), offset, bytes));
        }
    }

    /** The segments in which damage has been found, and whose names do not say so yet. */
    List<Segment> takeNewlyDamaged() {
        List<Segment> taken = List.copyOf(newlyDamaged);
        newlyDamaged.clear();
        return taken;
    }

    private void addLiveBytes(Extent extent, long change) {
        extent.liveBytes += change;
        extent.queue.liveBytes += change;
        extent.segment.addLiveBytes(change);
        changed.add(extent.queue);
    }

    /** One pass serves all of the segment's extents, since the other queues will soon come to it too. */
    private void cache(Segment segment) throws IOException {
        for (Extent extent : segment.extents) {
            uncache(extent);
            extent.locations = new ArrayList<>(1);
        }
        segment.reader(disk).read(new SegmentReader.Visitor() {
            @Override
            public boolean checksBodyOf(Entry entry) {
                return entry instanceof Records records && records.isCopy();
            }

            @Override
            public void onEntry(Head head, long offset) {
                if (head.entry() instanceof Records records) {
                    recache(segment, queue(records.key()), Location.of(records, offset, head.entryBytes()));
                }
            }

            @Override
            public void onBadBytes(long offset, long length, boolean isUnfinished) {
                onDamage(segment, offset, length);
            }
        });
    }

    private void recache(Segment segment, QueueIndex queue, Location location) {
        Extent extent = queue.extentFrom(location.first());
        if (extent == null || !extent.segment.equals(segment) || extent.first > location.first()) return;
        List<Location> known = Objects.requireNonNull(extent.locations);
        if (known.isEmpty() || known.get(known.size() - 1).end() <= location.first()) {
            known.add(location);
            countCached(segment, 1);
        }
    }

    /** Counts a use of a segment's locations, and makes room by forgetting those of others. */
    private void countCached(Segment segment, int added) {
        cachedLocations += added;
        cachedByLastUse.remove(segment);
        while (cachedLocations > MAX_CACHED_LOCATIONS && !cachedByLastUse.isEmpty()) {
            Segment unused = cachedByLastUse.iterator().next();
            cachedByLastUse.remove(unused);
            unused.extents.forEach(this::uncache);
        }
        cachedByLastUse.add(segment);
    }

    private void uncache(Extent extent) {
        cachedLocations -= extent.locations == null ? 0 : extent.locations.size();
        extent.locations = null;
    }
}
