package io.sluice.spool.internal.log;

import org.jspecify.annotations.Nullable;

/** An unbroken run of one queue's records within one segment. It stands in the index for many batches. */
final class Extent {
    /** An extent's locations are loaded and decoded together, so a busy queue has several extents in a segment. */
    private static final int MAX_ENTRIES = 2048;

    final QueueIndex queue;
    final Segment segment;
    final long first;
    final long firstStoredMillis;
    long end;
    int entries;

    /** Of the entries that are not wholly settled, which are those that end after {@link #countedFrom}. */
    long liveBytes;

    long countedFrom;
    long oldestMillis;

    /** Those entries' locations, while they are cached. Entries that have been damaged since it was made may be missing. */
    @Nullable
    LocationRows rows;

    /** Where in the segment's index file its rows end, or 0 if they are not there. */
    int filedEnd;

    int filedBytes;
    int filedChecksum;

    Extent(QueueIndex queue, Segment segment, Location start) {
        this.queue = queue;
        this.segment = segment;
        this.first = start.first();
        this.end = first;
        this.countedFrom = first;
        this.firstStoredMillis = start.storedMillis();
        this.oldestMillis = firstStoredMillis;
    }

    boolean canGrowBy(Segment holder, Location next) {
        return segment.equals(holder) && end == next.first() && entries < MAX_ENTRIES && rows != null && filedEnd == 0;
    }
}
