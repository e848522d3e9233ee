package io.sluice.spool.internal.log;

import io.sluice.compression.internal.Codec;
import io.sluice.compression.internal.Compressor;
import io.sluice.compression.internal.DecompressionException;
import io.sluice.protocol.internal.record.RecordCursor;
import io.sluice.protocol.internal.wire.MalformedMessageException;
import io.sluice.spool.internal.disk.Disk;
import io.sluice.spool.internal.format.BatchShape;
import io.sluice.spool.internal.format.Entry.Records;
import io.sluice.spool.internal.format.SegmentFormat;
import io.sluice.spool.internal.format.SegmentFormat.Head;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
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

        /** Whether to go on where that means reading through another segment's heads. */
        default boolean goesFar() {
            return true;
        }

        /** Returns false to stop before this record. */
        boolean take(Stored from, RecordCursor record) throws IOException;
    }

    /** What a turn may read, which takes a few milliseconds from the page cache. */
    private static final int TURN_BYTES = 8 << 20;

    /** A read costs about as much time as copying this many bytes does, however little it fetches. */
    private static final int READ_OVERHEAD_BYTES = 4096;

    private final Disk disk;
    private final SpoolIndex index;
    private final Map<Codec, Compressor> compressors = new EnumMap<>(Codec.class);
    private long turnBytes;

    LogReader(Disk disk, SpoolIndex index) {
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
        Extent extent = queue.extentFrom(first);
        List<Location> next = extent == null ? List.of() : index.locationsFrom(extent, first);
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
        Merger merger = new Merger(limits);
        long end = walk(queue, first, merger);
        return merger.batch.records() == 0
                ? Slice.lostUpTo(end)
                : new Slice(end, build(merger.batch), merger.storedMillis);
    }

    /**
     * Offers records from a position on, until the taker stops or damage has left a hole.
     *
     * @return the position after the last record taken; or, if a hole comes first, the position after that hole
     */
    long walk(QueueIndex queue, long first, Taker taker) throws IOException {
        long position = first;
        while (true) {
            boolean hasTaken = position > first;
            Extent extent = queue.extentFrom(position);
            if (extent == null) return hasTaken ? position : index.onHole(queue, first, Math.max(first, queue.end));
            if (hasTaken && extent.locations == null && !taker.goesFar()) return position;
            List<Location> next = index.locationsFrom(extent, position);
            if (next.isEmpty() || next.get(0).first() > position) {
                return hasTaken
                        ? position
                        : index.onHole(
                                queue,
                                first,
                                next.isEmpty() ? extent.end : next.get(0).first());
            }
            Location location = next.get(0);
            if (hasTaken && !taker.wants(location)) return position;
            Stored stored = load(extent.segment, location);
            ByteBuffer records = stored == null ? null : decode(extent.segment, location, stored);
            if (stored == null || records == null) {
                return hasTaken ? position : index.onHole(queue, first, location.end());
            }
            RecordCursor record = new RecordCursor(records);
            for (long at = location.first(); record.next(); at++) {
                if (at < position) continue;
                if (!taker.take(stored, record)) return position;
                position++;
            }
        }
    }

    /** Returns null, and reports it, if the entry is damaged. */
    @Nullable
    Stored load(Segment segment, Location location) throws IOException {
        turnBytes += READ_OVERHEAD_BYTES + location.bytes();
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

    EncodedBatch build(BatchBuilder batch) {
        return batch.build(codec -> compressors.computeIfAbsent(codec, c -> c.newCompressor(c.defaultLevel())));
    }

    @Override
    public void close() {
        compressors.values().forEach(Compressor::close);
        compressors.clear();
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
        private final BatchLimits limits;
        private double expectedBytes;

        Merger(BatchLimits limits) {
            this.limits = limits;
        }

        @Override
        public boolean wants(Location next) {
            return batch.records() < limits.maxRecords() && (limits.isExact() || limits.isSmall(next.bytes()));
        }

        @Override
        public boolean goesFar() {
            return limits.isExact();
        }

        @Override
        public boolean take(Stored from, RecordCursor record) {
            BatchShape shape = from.entry().shape();
            expectedBytes +=
                    (record.length() + (double) Integer.BYTES) * from.body().remaining() / shape.rawBytes();
            if (batch.records() == 0) {
                storedMillis = from.entry().storedMillis();
            } else if (batch.records() == limits.maxRecords() || limits.isFull(expectedBytes, batch.rawBytes())) {
                return false;
            }
            batch.add(shape, record);
            return true;
        }
    }
}
