package io.sluice.spool.internal.log;

import io.sluice.spool.internal.format.Entry.Cursor;
import io.sluice.spool.internal.format.PartitionKey;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Where one queue's records are, and how far it has got. */
final class QueueIndex {
    final PartitionKey key;

    /** By first position. Damage leaves holes between them. */
    final NavigableMap<Long, Extent> extents = new TreeMap<>();

    Cursor cursor;

    /** The segment that holds the latest cursor on disk. */
    @Nullable
    Segment cursorSegment;

    int segmentsWithEntries;
    long end;
    long liveBytes;
    long lostUpTo;

    /** Whether the producer keeps none of its positions, so that they may start again from 0. */
    boolean isForgotten;

    /** Of all extents, so with the settled part of the first. */
    long extentRecords;

    QueueIndex(PartitionKey key) {
        this.key = key;
        this.cursor = Cursor.at(key, 0);
    }

    boolean isEmpty() {
        return extents.isEmpty();
    }

    /** The extent with this position in it, else the next one, else null. */
    @Nullable
    Extent extentFrom(long position) {
        Map.Entry<Long, Extent> found = extents.floorEntry(position);
        if (found == null || found.getValue().end <= position) found = extents.higherEntry(position);
        return found == null ? null : found.getValue();
    }

    /** Whether any position from {@code first} up to {@code after} is indexed. */
    boolean holdsAnyOf(long first, long after) {
        Extent extent = extentFrom(first);
        return extent != null && extent.first < after;
    }

    /** When the first unsettled record of a queue that is not empty was stored. */
    long oldestMillis() {
        return extents.firstEntry().getValue().oldestMillis;
    }

    QueueSize backlog() {
        if (isEmpty()) return new QueueSize(key, end, 0, 0, 0);
        Extent oldest = extents.firstEntry().getValue();
        long records = extentRecords - Math.max(0, cursor.settled() - oldest.first);
        return new QueueSize(key, end, records, liveBytes, oldest.oldestMillis);
    }
}
