package io.sluice.broker.internal.log;

import io.sluice.broker.internal.log.IncomingBatch.Kind;
import io.sluice.protocol.internal.record.RecordBatch;
import io.sluice.protocol.internal.record.RecordCursor;
import java.util.ArrayList;
import java.util.List;

/** A batch with its place in a partition. It never changes, so every replica holds the same object. */
public final class StoredBatch {
    final ProducerState stateBefore;
    final ProducerState stateAfter;

    /** The number of logs that hold it. {@link LogMemory} keeps the count. */
    int holders;

    private final RecordBatch content;
    private final Kind kind;
    private final Placement placement;
    private final long nextOffset;

    StoredBatch(IncomingBatch batch, Placement placement, ProducerState stateBefore, ProducerState stateAfter) {
        this.content = batch.content();
        this.kind = batch.kind();
        this.placement = placement;
        this.stateBefore = stateBefore;
        this.stateAfter = stateAfter;
        content.assignOffset(placement.baseOffset, placement.leaderEpoch);
        this.nextOffset = content.lastOffset() + 1;
    }

    public RecordBatch content() {
        return content;
    }

    public Kind kind() {
        return kind;
    }

    public long baseOffset() {
        return placement.baseOffset;
    }

    public long nextOffset() {
        return nextOffset;
    }

    public int leaderEpoch() {
        return placement.leaderEpoch;
    }

    public long appendedAtMillis() {
        return placement.appendedAtMillis;
    }

    /** Orders the batches of all partitions by age. */
    public long appendOrder() {
        return placement.appendOrder;
    }

    public long producerId() {
        return content.producerId();
    }

    public int sizeBytes() {
        return content.sizeInBytes();
    }

    /** Decodes the records. A marker has none to show. */
    public List<LogRecord> records() {
        if (kind.isMarker()) return List.of();
        List<LogRecord> records = new ArrayList<>(content.recordCount());
        for (RecordCursor cursor = cursor(); cursor.next(); ) {
            List<LogRecord.Header> headers = new ArrayList<>();
            cursor.forEachHeader((name, value) -> headers.add(new LogRecord.Header(name, value)));
            records.add(new LogRecord(offsetAt(cursor), timestampAt(cursor), cursor.key(), cursor.value(), headers));
        }
        return records;
    }

    /** A cursor before the first record. The batch's uncompressed size was checked when it came. */
    public RecordCursor cursor() {
        return content.records(Integer.MAX_VALUE - 16);
    }

    public long offsetAt(RecordCursor cursor) {
        return baseOffset() + cursor.offsetDelta();
    }

    public long timestampAt(RecordCursor cursor) {
        return content.hasLogAppendTime() ? content.maxTimestamp() : content.baseTimestamp() + cursor.timestampDelta();
    }

    /** The same place in the log, with what compaction has left of the records. */
    StoredBatch with(RecordBatch survivors) {
        return new StoredBatch(new IncomingBatch(survivors, kind, false), placement, stateBefore, stateAfter);
    }

    /** Where and when a leader appended a batch. */
    record Placement(long baseOffset, int leaderEpoch, long appendedAtMillis, long appendOrder) {}
}
