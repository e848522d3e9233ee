package io.sluice.spool.internal.log;

import io.sluice.compression.internal.Codec;
import io.sluice.compression.internal.Compressor;
import io.sluice.compression.internal.Compressors;
import io.sluice.compression.internal.DecompressionException;
import io.sluice.protocol.internal.record.BatchBuilder;
import io.sluice.protocol.internal.record.RecordCursor;
import io.sluice.protocol.internal.wire.MalformedMessageException;
import io.sluice.spool.internal.disk.Disk;
import io.sluice.spool.internal.format.BatchShape;
import io.sluice.spool.internal.format.Entry.Records;
import io.sluice.spool.internal.format.SegmentFormat;
import io.sluice.spool.internal.format.SegmentFormat.Head;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a queue's records back. A batch for the broker is any run of them, so splitting and merging write nothing: a
 * stored batch that fits goes as it lies, and any other run is encoded anew.
 */
final class LogReader implements AutoCloseable {
    /** A stored batch, checked. */
    record Stored(Records entry, ByteBuffer body) {}

    /** Takes records one after another. */
    interface Taker {
        /** Whether to go on to this entry, which has not been read yet. */
        default boolean wants(Location next) {
            return true;
        }

        /** Whether to go on to another extent. One that is unknown costs a read through its segment's heads. */
        default boolean goesOnTo(Extent next, boolean isUnknown) {
            return true;
        }

        /** Returns false to stop before this record. */
        boolean take(Stored from, RecordCursor record) throws IOException;
    }

    /** Each entry is one read, so this keeps the making of one batch to a few milliseconds. */
    static final int MAX_MERGED_ENTRIES = 2048;

    /**
     * A segment is freed only when every partition has passed it. If each partition took all of its records at once, a full
     * spool would have no room for new records until the last partition had had its turn.
     */
    private static final int MAX_MERGED_SEGMENTS = 4;

    /** What a turn may read, which takes a few milliseconds from the page cache. */
    private static final int TURN_BYTES = 8 << 20;

    /** A read costs about as much time as copying this many bytes does, however little it fetches. */
    private static final int READ_OVERHEAD_BYTES = 8192;

    private final Disk disk;
    private final SpoolIndex index;
    private final Spool.Levels levels;
    private final Compressors compressors = new Compressors();
    private final PartlyReadBatches partlyRead = new PartlyReadBatches();
    private long turnBytes;

    LogReader(Disk disk, SpoolIndex index, Spool.Levels levels) {
        this.levels = levels;
        this.disk = disk;
        this.index = index;
    }

    void startTurn() {
        turnBytes = 0;
    }

    boolean hasReadEnough() {
        return turnBytes >= TURN_BYTES;
    }

    /** The next batch to send, of at least one record. Small neighbours are merged. */
    Slice cut(QueueIndex queue, long first, BatchLimits limits) throws IOException {
        if (first < queue.cursor.settled()) return Slice.lostUpTo(first); // It was settled after the read was ordered.
        Extent extent = queue.extentFrom(first);
        List<Location> next = extent == null ? List.of() : index.locations.from(extent, first);
        if (extent != null && !next.isEmpty() && next.get(0).first() == first) {
            Location whole = next.get(0);
            boolean isAlone = whole.end() == queue.end || whole.records() == limits.maxRecords();
            int bodyBytes = whole.bytes() - SegmentFormat.recordsHeadBytes(queue.key.topic());
            if (limits.admits(whole.records(), bodyBytes) && (isAlone || !limits.isSmall(bodyBytes))) {
                Stored stored = load(extent.segment, whole);
                if (stored == null) return Slice.lostUpTo(index.onHole(queue, first, whole.end()));
                EncodedBatch batch = new EncodedBatch(stored.entry().shape(), List.of(stored.body()));
                return new Slice(whole.end(), batch, whole.storedMillis());
            }
        }
        Merger merger = new Merger(limits, extent == null ? 0 : extent.segment.number);
        long end = walk(queue, first, merger);
        return merger.batch.records() == 0
                ? Slice.lostUpTo(end)
                : new Slice(end, compress(merger.batch, queue.key.topic(), merger.codec), merger.storedMillis);
    }

    /**
     * Offers records from a position on, until the taker stops or damage has left a hole.
     *
     * @return the position after the last record taken; or, if a hole comes first, the position after that hole
     */
    long walk(QueueIndex queue, long first, Taker taker) throws IOException {
        long position = first;
        while (true) {
            Extent extent = queue.extentFrom(position);
            if (extent == null) return endAtHole(queue, first, position, Math.max(first, queue.end));
            if (position > first && !taker.goesOnTo(extent, index.locations.isUnknown(extent))) return position;
            for (Location location : index.locations.from(extent, position)) {
                if (location.first() > position) return endAtHole(queue, first, position, location.first());
                if (position > first && !taker.wants(location)) return position;
                Stored stored = load(extent.segment, location);
                ByteBuffer records = stored == null ? null : decode(extent.segment, location, stored);
                if (stored == null || records == null) return endAtHole(queue, first, position, location.end());
                position = offer(stored, records, position, taker);
                if (position < location.end()) {
                    partlyRead.put(extent.segment, location, stored);
                    return position;
                }
            }
            if (position < extent.end) return endAtHole(queue, first, position, extent.end);
        }
    }

    /** Offers an entry's records from a position on, and returns the position after the last one taken. */
    private static long offer(Stored stored, ByteBuffer records, long first, Taker taker) throws IOException {
        RecordCursor record = new RecordCursor(records);
        long position = stored.entry().first();
        while (record.next() && (position < first || taker.take(stored, record))) position++;
        return position;
    }

    /** A walk that has taken records ends before a hole. One that starts at the hole passes over it. */
    private long endAtHole(QueueIndex queue, long first, long position, long holeEnd) {
        return position > first ? position : index.onHole(queue, first, holeEnd);
    }

    /** Returns null, and reports it, if the entry is damaged. */
    @Nullable
    Stored load(Segment segment, Location location) throws IOException {
        turnBytes += READ_OVERHEAD_BYTES + location.bytes();
        Stored kept = partlyRead.take(segment, location);
        if (kept != null) return kept;
        ByteBuffer bytes = ByteBuffer.allocate(location.bytes());
        disk.read(segment.file(), location.offset(), bytes);
        Head head = SegmentFormat.decodeHead(bytes.flip(), segment.number, location.offset());
        if (head != null && head.entry() instanceof Records entry) {
            ByteBuffer body = bytes.position(head.headBytes()).slice();
            if (SegmentFormat.isIntact(head, body)) return new Stored(entry, body);
        }
        index.onDamage(segment, location.offset(), location.bytes());
        return null;
    }

    EncodedBatch compress(BatchBuilder batch, String topic, Codec codec) {
        int rawBytes = batch.rawBytes();
        BatchShape shape = new BatchShape(
                codec, batch.records(), batch.baseTimestampMillis(), batch.maxTimestampMillis(), rawBytes);
        if (codec == Codec.NONE) return new EncodedBatch(shape, List.of(ByteBuffer.wrap(batch.array(), 0, rawBytes)));
        Compressor compressor = compressors.get(codec, levels.of(topic, codec));
        byte[] compressed = new byte[compressor.maxCompressedBytes(rawBytes)];
        int compressedBytes = compressor.compress(batch.array(), 0, rawBytes, compressed, 0);
        return new EncodedBatch(shape, List.of(ByteBuffer.wrap(Arrays.copyOf(compressed, compressedBytes))));
    }

    @Override
    public void close() {
        compressors.close();
    }

    /** The uncompressed records, or null if they are not what their head says. */
    private @Nullable ByteBuffer decode(Segment segment, Location location, Stored stored) {
        BatchShape shape = stored.entry().shape();
        try {
            ByteBuffer records = shape.codec().decompress(stored.body(), shape.rawBytes());
            int count = 0;
            for (RecordCursor record = new RecordCursor(records); record.next(); ) count++;
            if (count == location.records()) return records;
        } catch (DecompressionException | MalformedMessageException ignored) {
            // Reported below.
        }
        index.onDamage(segment, location.offset(), location.bytes());
        return null;
    }

    private static final class Merger implements Taker {
        final BatchBuilder batch = new BatchBuilder();
        long storedMillis;

        /** That of the first record. */
        Codec codec = Codec.NONE;

        private final BatchLimits limits;
        private final long firstSegment;
        private int entries;
        private double expectedBytes;

        Merger(BatchLimits limits, long firstSegment) {
            this.limits = limits;
            this.firstSegment = firstSegment;
        }

        @Override
        public boolean wants(Location next) {
            return batch.records() < limits.maxRecords()
                    && (limits.isExact() || (limits.isSmall(next.bytes()) && ++entries < MAX_MERGED_ENTRIES));
        }

        @Override
        public boolean goesOnTo(Extent next, boolean isUnknown) {
            return batch.records() < limits.maxRecords()
                    && (limits.isExact() || (!isUnknown && next.segment.number - firstSegment < MAX_MERGED_SEGMENTS));
        }

        @Override
        public boolean take(Stored from, RecordCursor record) {
            BatchShape shape = from.entry().shape();
            expectedBytes +=
                    (record.length() + (double) Integer.BYTES) * from.body().remaining() / shape.rawBytes();
            if (batch.records() == 0) {
                storedMillis = from.entry().storedMillis();
                codec = shape.codec();
            } else if (batch.records() == limits.maxRecords() || limits.isFull(expectedBytes, batch.rawBytes())) {
                return false;
            }
            batch.add(shape.baseTimestampMillis(), record);
            return true;
        }
    }
}
