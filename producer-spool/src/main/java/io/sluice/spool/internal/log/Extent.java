package io.sluice.spool.internal.log;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An unbroken run of one queue's records within one segment. The index has one of these, however many batches. */
final class Extent {
    final QueueIndex queue;
    final Segment segment;
    final long first;
    long end;

    /** Of the entries that are not wholly settled, which are those that end after {@link #countedFrom}. */
    long liveBytes;

    long countedFrom;
    long oldestMillis;

    /** Its entries, while they are cached. Entries that have been damaged since it was made are missing. */
    @Nullable
    List<Location> locations = new ArrayList<>(1);

    Extent(QueueIndex queue, Segment segment, Location start) {
        this.queue = queue;
        this.segment = segment;
        this.first = start.first();
        this.end = first;
        this.countedFrom = first;
        this.oldestMillis = start.storedMillis();
    }
}
