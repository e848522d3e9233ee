package io.sluice.spool.internal.log;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps stored batches of which a read has taken only some records. A topic may take batches far smaller than those that
 * were stored, and each part would otherwise read the whole batch again.
 */
final class PartlyReadBatches {
    private static final int MAX_BYTES = 4 << 20;
    private static final int MAX_BATCHES = 1024;

    private record Place(long segment, long offset, int bytes) {}

    private final Map<Place, LogReader.Stored> oldestFirst = new LinkedHashMap<>();
    private long bytes;

    void put(Segment segment, Location location, LogReader.Stored stored) {
        oldestFirst.put(placeOf(segment, location), stored);
        bytes += location.bytes();
        Iterator<Place> places = oldestFirst.keySet().iterator();
        while (bytes > MAX_BYTES || oldestFirst.size() > MAX_BATCHES) {
            bytes -= places.next().bytes();
            places.remove();
        }
    }

    LogReader.@Nullable Stored take(Segment segment, Location location) {
        LogReader.Stored stored = oldestFirst.isEmpty() ? null : oldestFirst.remove(placeOf(segment, location));
        if (stored != null) bytes -= location.bytes();
        return stored;
    }

    private static Place placeOf(Segment segment, Location location) {
        return new Place(segment.number, location.offset(), location.bytes());
    }
}
