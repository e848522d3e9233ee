package io.sluice.spool.internal.log;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * An extent's locations, packed into about 12 bytes each. A row is five unsigned varints, and depends only on the extent,
 * so the rows of settled entries can be dropped from the front.
 */
final class LocationRows {
    private static final int MAX_ROW_BYTES = 5 * 10;

    private final Extent extent;
    private ByteBuffer bytes;

    /** The rows are between the buffer's position and its limit. */
    LocationRows(Extent extent, ByteBuffer bytes) {
        this.extent = extent;
        this.bytes = bytes;
    }

    static LocationRows empty(Extent extent) {
        return new LocationRows(extent, ByteBuffer.allocate(0));
    }

    ByteBuffer bytes() {
        return bytes.duplicate();
    }

    int heapBytes() {
        return bytes.capacity();
    }

    void add(Location location) {
        ByteBuffer row = ByteBuffer.allocate(MAX_ROW_BYTES);
        put(row, location.first() - extent.first);
        put(row, location.records());
        put(row, location.offset());
        put(row, location.bytes());
        put(row, location.storedMillis() - extent.firstStoredMillis);
        int end = bytes.limit() + row.position();
        if (end > bytes.capacity()) {
            bytes = ByteBuffer.wrap(Arrays.copyOf(bytes.array(), end + end / 2), bytes.position(), bytes.remaining());
        }
        bytes.limit(end).put(end - row.position(), row, 0, row.position());
    }

    /** The entries that end after a position. */
    List<Location> from(long position) {
        List<Location> locations = new ArrayList<>();
        for (ByteBuffer rows = bytes(); rows.hasRemaining(); ) {
            Location location = next(rows);
            if (location.end() > position) locations.add(location);
        }
        return locations;
    }

    /** Drops the entries that end by a position, notes when the next was stored, and returns their size in the segment. */
    long dropSettled(long position) {
        long droppedBytes = 0;
        for (ByteBuffer rows = bytes(); rows.hasRemaining(); bytes.position(rows.position())) {
            Location location = next(rows);
            extent.oldestMillis = location.storedMillis();
            if (location.end() > position) break;
            droppedBytes += location.bytes();
        }
        return droppedBytes;
    }

    private Location next(ByteBuffer rows) {
        return new Location(
                extent.first + get(rows),
                (int) get(rows),
                get(rows),
                (int) get(rows),
                extent.firstStoredMillis + get(rows));
    }

    private static void put(ByteBuffer row, long value) {
        long rest = value;
        for (; rest >>> 7 != 0; rest >>>= 7) row.put((byte) (rest | 0x80));
        row.put((byte) rest);
    }

    private static long get(ByteBuffer rows) {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = rows.get();
            value |= (next & 0x7FL) << shift;
            if (next >= 0) return value;
        }
    }
}
