package io.sluice.spool.internal.log;

import io.sluice.spool.internal.disk.Disk;
import io.sluice.spool.internal.format.Entry.Cursor;
import io.sluice.spool.internal.format.PartitionKey;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What is where. It holds about one {@link Extent} per queue and segment, so it does not grow with each batch. The places
 * of single batches are in the {@link LocationCache}.
 */
final class SpoolIndex {
    /** Oldest first. */
    final NavigableMap<Long, Segment> segments = new TreeMap<>();

    final LocationCache locations;

    private final Consumer<Damage> damageListener;
    private final Map<PartitionKey, QueueIndex> queues = new LinkedHashMap<>();
    private final Set<QueueIndex> changed = new LinkedHashSet<>();
    private final Set<Segment> newlyDamaged = new LinkedHashSet<>();
    private final Set<List<Long>> reportedDamage = new HashSet<>();
    private long lostRecords;

    SpoolIndex(Disk disk, Consumer<Damage> damageListener) {
        this.locations = new LocationCache(disk, this);
        this.damageListener = damageListener;
    }

    QueueIndex queue(PartitionKey key) {
        return queues.computeIfAbsent(key, QueueIndex::new);
    }

    Collection<QueueIndex> queues() {
        return queues.values();
    }

    @Nullable
    Extent extentFrom(PartitionKey key, long position) {
        QueueIndex queue = queues.get(key);
        return queue == null ? null : queue.extentFrom(position);
    }

    boolean hasRecords() {
        return queues.values().stream().anyMatch(queue -> !queue.isEmpty());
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

    /** Notes that a segment holds an entry of a queue, which keeps the queue's cursor needed while the segment exists. */
    void noteEntry(QueueIndex queue, Segment segment) {
        if (segment.queuesWithEntries.add(queue)) queue.segmentsWithEntries++;
    }

    void add(QueueIndex queue, Segment segment, Location location) throws IOException {
        Extent extent = queue.extentFrom(location.first() - 1);
        if (extent == null || !extent.canGrowBy(segment, location)) {
            extent = new Extent(queue, segment, location);
            queue.extents.put(extent.first, extent);
            segment.extents.add(extent);
        }
        extent.end = location.end();
        extent.entries++;
        queue.isForgotten = false;
        queue.end = Math.max(queue.end, location.end());
        queue.extentRecords += location.records();
        addLiveBytes(extent, location.bytes());
        locations.add(extent, location);
    }

    void remove(Extent extent) {
        addLiveBytes(extent, -extent.liveBytes);
        extent.queue.extentRecords -= extent.end - extent.first;
        extent.queue.extents.remove(extent.first);
        extent.segment.extents.remove(extent);
        locations.forget(extent);
    }

    void remove(Segment segment) throws IOException {
        segments.remove(segment.number);
        locations.remove(segment);
        for (QueueIndex queue : segment.queuesWithEntries) {
            queue.segmentsWithEntries--;
            if (isUnneeded(queue)) queues.remove(queue.key);
        }
    }

    /** Has each empty queue of these topics leave the index, once no segment holds an entry of it. */
    void forget(Set<String> topics) {
        for (QueueIndex queue : queues.values()) {
            queue.isForgotten |= queue.isEmpty() && topics.contains(queue.key.topic());
        }
        queues.values().removeIf(SpoolIndex::isUnneeded);
    }

    private static boolean isUnneeded(QueueIndex queue) {
        return queue.isForgotten && queue.segmentsWithEntries == 0;
    }

    /** Takes a queue's new cursor, and stops counting what that settles. */
    void move(QueueIndex queue, Cursor cursor) throws IOException {
        long settled = cursor.settled();
        queue.cursor = cursor;
        queue.isForgotten = false;
        queue.end = Math.max(queue.end, cursor.numberedEnd());
        while (!queue.isEmpty() && queue.extents.firstEntry().getValue().end <= settled) {
            remove(queue.extents.firstEntry().getValue());
        }
        Extent oldest = queue.extentFrom(settled);
        if (oldest == null || oldest.countedFrom >= settled) return;
        addLiveBytes(oldest, -locations.dropSettled(oldest, settled));
        oldest.countedFrom = settled;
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
}
