package io.sluice.spool.internal.log;

import io.sluice.compression.internal.Codec;
import io.sluice.protocol.internal.record.BatchBuilder;
import io.sluice.protocol.internal.record.RecordCursor;
import io.sluice.protocol.internal.record.RecordEncoder;
import io.sluice.spool.internal.format.Entry.Cursor;
import io.sluice.spool.internal.format.Entry.Records;
import io.sluice.spool.internal.format.PartitionKey;
import io.sluice.spool.internal.format.SegmentFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One step of moving a topic's unassigned records, oldest first, into the queues of their partitions. A step happens
 * wholly or not at all: its entries are written and synced together, and count only once another entry follows them.
 */
final class Placement implements LogReader.Taker {
    private final Spool.Placer placer;
    private final int batchBytes;
    private final long maxBytes;
    private final int headBytes;
    private final long beforeMillis;
    private final Map<Integer, List<BatchBuilder>> batchesByPartition = new LinkedHashMap<>();
    private int entries;
    private long bytes;
    private long storedMillis;
    private Codec codec = Codec.NONE;

    private Placement(Spool.Placer placer, int batchBytes, long maxBytes, String topic, long beforeMillis) {
        this.beforeMillis = beforeMillis;
        this.placer = placer;
        this.batchBytes = batchBytes;
        this.maxBytes = maxBytes;
        this.headBytes = SegmentFormat.recordsHeadBytes(topic);
    }

    /** Places records that were stored before a time. Returns how many positions that was, which is none if there is no room. */
    static long step(Spool.Parts spool, QueueIndex source, Spool.Placer placer, int batchBytes, long beforeMillis)
            throws IOException {
        DiskSpace space = spool.space();
        long room = space.roomToWork();
        boolean overdraws = room < space.writeBytes() && nothingElseMakesRoom(spool, source);
        long maxBytes = Math.min(overdraws ? space.roomToOverdraw() : room, space.writeBytes());
        Placement step = new Placement(placer, batchBytes, maxBytes, source.key.topic(), beforeMillis);
        long first = source.cursor.settled();
        long end = spool.reader().walk(source, first, step);
        if (step.bytes > room && !overdraws && !nothingElseMakesRoom(spool, source)) return 0;
        if (step.bytes > 0) step.write(spool, source, end);
        spool.index().move(source, Cursor.at(source.key, end));
        spool.writer().rewriteCursor(source);
        return end - first;
    }

    /**
     * After the limit was lowered, the segments alone can be over it, and only placing lets any record leave. Then one step
     * at a time overdraws, as it does when stalled partitions hold on to the room that earlier steps took. Dead letters and damaged files are the operator's to take away.
     */
    private static boolean nothingElseMakesRoom(Spool.Parts spool, QueueIndex source) {
        long otherBytes = spool.space().usedBytes()
                - spool.index().bytesBefore(Long.MAX_VALUE)
                - spool.index().locations.filedBytes();
        return (otherBytes <= 0
                        || spool.space().roomToWork() + otherBytes
                                < spool.space().writeBytes())
                && spool.index().queues().stream()
                        .allMatch(queue -> queue.isEmpty()
                                || queue.key.isUnassigned()
                                || !queue.key.topic().equals(source.key.topic()));
    }

    @Override
    public boolean wants(Location next) {
        return next.storedMillis() < beforeMillis && ++entries < LogReader.MAX_MERGED_ENTRIES * 4;
    }

    @Override
    public boolean take(LogReader.Stored from, RecordCursor record) {
        Records entry = from.entry();
        int recordBytes = RecordEncoder.MAX_PREFIX_BYTES + record.payloadLength();
        if (bytes == 0) {
            storedMillis = entry.storedMillis();
            codec = entry.shape().codec();
        } else if (bytes + headBytes + recordBytes > maxBytes) {
            return false;
        }
        int partition = entry.wantedPartition() >= 0
                ? entry.wantedPartition()
                : placer.partitionFor(record.key(), record.payloadLength());
        List<BatchBuilder> batches = batchesByPartition.computeIfAbsent(partition, unused -> new ArrayList<>());
        if (batches.isEmpty() || batches.get(batches.size() - 1).rawBytes() + recordBytes > batchBytes) {
            batches.add(new BatchBuilder());
            bytes += headBytes;
        }
        batches.get(batches.size() - 1).add(entry.shape().baseTimestampMillis(), record);
        bytes += recordBytes;
        return true;
    }

    private void write(Spool.Parts spool, QueueIndex source, long sourceEnd) throws IOException {
        List<LogWriter.Item> items = new ArrayList<>();
        batchesByPartition.forEach((partition, batches) -> {
            QueueIndex queue = spool.index().queue(new PartitionKey(source.key.topic(), partition));
            long first = queue.end;
            for (BatchBuilder records : batches) {
                EncodedBatch batch = spool.reader().compress(records, source.key.topic(), codec);
                Records entry = new Records(queue.key, first, batch.shape(), storedMillis, -1, sourceEnd, false);
                items.add(new LogWriter.Item(entry, batch.body()));
                first = entry.end();
            }
        });
        Segment segment = spool.writer().write(items);
        spool.writer().syncWithDirectory();
        spool.index().noteEntry(source, segment);
        for (LogWriter.Item item : items) spool.index(item, segment);
    }
}
