package io.sluice.producer.internal.accumulator;

import io.sluice.idempotence.internal.sequence.BatchDescriptor;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.internal.completion.Callbacks;
import io.sluice.producer.internal.completion.Holder;
import io.sluice.producer.internal.completion.IncompleteBatches.FlushGroup;
import io.sluice.producer.internal.completion.RecordChain;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.completion.RecordFuture;
import io.sluice.protocol.internal.record.BatchHeader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Records that travel together to one partition. While it is open, its queue's lock guards it. The Sender owns it from
 * when it takes it until it hands it to the completion thread.
 */
public final class Batch extends BatchDescriptor implements Holder {
    /** This object and those that it is made of. */
    static final int OVERHEAD_BYTES = 384;

    /** Bookkeeping is paid for ahead, for as many records as the batch has or is likely to get, within these bounds. */
    private static final int MIN_RECORDS_PAID_AHEAD = 1;

    private static final int MAX_RECORDS_PAID_AHEAD = 256;

    /** How far the bytes are. */
    enum Stage {
        OPEN,
        /** Closed to records, and waiting for a codec or for its share of a split batch. */
        SEALED,
        READY
    }

    final PartitionQueue queue;
    final BatchBody body;
    private final RecordChain records = new RecordChain();
    private final FlushGroup cohort;
    private final long createdNanos;
    private final int capacityBytes;
    private int paidBookkeepingBytes;
    private volatile Stage stage = Stage.OPEN;
    private volatile boolean awaited;
    private @Nullable Runnable completion;

    /** Makes an empty batch around a body. The caller has paid {@link #OVERHEAD_BYTES} and joined the cohort. */
    Batch(PartitionQueue queue, BatchBody body, FlushGroup cohort, long createdNanos, int capacityBytes) {
        this.queue = queue;
        this.body = body;
        this.cohort = cohort;
        this.createdNanos = createdNanos;
        this.capacityBytes = capacityBytes;
    }

    @Override
    public int recordCount() {
        return records.count();
    }

    public RecordMetadata firstRecord() {
        return records.first().withoutOffset(queue.partition());
    }

    public long createdNanos() {
        return createdNanos;
    }

    public boolean isOpen() {
        return stage == Stage.OPEN;
    }

    public boolean isReady() {
        return stage == Stage.READY;
    }

    /** Whether a thread waits on one of its futures, and that is a reason to end its linger. */
    public boolean isAwaited() {
        return awaited;
    }

    public boolean isFlushed() {
        return cohort.isFlushed();
    }

    public int wireBytes() {
        return BatchHeader.BYTES + body.storedBytes();
    }

    public int uncompressedBytes() {
        return BatchHeader.BYTES + body.rawBytes();
    }

    public int largestRecordBytes() {
        return body.largestRecordBytes();
    }

    public double fill() {
        return Math.min(1, (double) uncompressedBytes() / Math.max(1, capacityBytes));
    }

    public long maxTimestampMillis() {
        return body.maxTimestampMillis();
    }

    @Override
    public void beforeWaiting() {
        callbacks().beforeWaiting();
        markAwaited();
    }

    @Override
    public Callbacks callbacks() {
        return queue.topic().context().callbacks();
    }

    /** Returns the bytes for one attempt, under the batch's present numbers. They stay valid until {@link #unpin}. */
    public List<ByteBuffer> encodeAndPin(boolean transactional) {
        body.pin();
        List<ByteBuffer> parts = new ArrayList<>();
        body.addViewsTo(parts);
        BatchHeader header = BatchHeader.forProduce(
                queue.topic().settings().codec(),
                transactional,
                recordCount(),
                body.baseTimestampMillis(),
                body.maxTimestampMillis(),
                producerId().id(),
                producerId().epoch(),
                baseSequence());
        parts.add(0, header.encode(parts));
        return parts;
    }

    public void unpin() {
        body.unpin();
    }

    /** Fails some records, by position. The batch itself must then be replaced by one without them. */
    void refuse(Map<Integer, RecordFailure> failures) {
        records.refuse(failures);
    }

    /** Settles on success. An offset or a time of -1 means that the broker gave none. */
    public void succeed(long baseOffset, long logAppendTimeMillis) {
        queue.topic().context().budget().onAcknowledged(queue.account());
        settle(() -> records.succeed(queue.partition(), baseOffset, logAppendTimeMillis));
    }

    public void fail(RecordFailure failure) {
        settle(() -> records.fail(queue.partition(), failure));
    }

    public boolean hasOutcome() {
        return completion != null;
    }

    /** Tells the records their outcome, and then stops counting them. Completion thread only. */
    public void complete() {
        try {
            Objects.requireNonNull(completion, "completed before it was settled")
                    .run();
        } finally {
            retire();
        }
    }

    int roomBytes() {
        return capacityBytes - uncompressedBytes();
    }

    /** The fast path: appends the record if that takes no memory and leaves the batch short of full. */
    boolean appendIfRoom(
            RecordFuture future,
            int payloadBytes,
            byte @Nullable [] key,
            byte @Nullable [] value,
            byte @Nullable [] headers) {
        int recordBytes = body.sizeOfNext(future.timestampMillis(), payloadBytes);
        if (recordBytes >= roomBytes() || !body.tailHasRoom(recordBytes) || !isPaidFor(future)) {
            return false;
        }
        body.append(future.timestampMillis(), payloadBytes, key, value, headers);
        records.add(future, this);
        return true;
    }

    /** What to pay for bookkeeping before this record can join, if the batch may end with {@code likelyRecords}. */
    int bookkeepingCost(RecordFuture future, int likelyRecords) {
        if (isPaidFor(future)) {
            return 0;
        }
        long affordable = queue.topic().context().budget().capacityBytes() / (64 * RecordFuture.BOOKKEEPING_BYTES);
        int wished = Math.max(records.count(), likelyRecords);
        int ahead = (int) Math.min(affordable, Math.min(MAX_RECORDS_PAID_AHEAD, wished));
        return future.bookkeepingBytes() + Math.max(MIN_RECORDS_PAID_AHEAD, ahead) * RecordFuture.BOOKKEEPING_BYTES;
    }

    /** Appends a record, once the caller has paid for a chunk of {@code chunkBytes}, if any, and for bookkeeping. */
    void append(SerializedRecord record, int chunkBytes, int bookkeepingBytes) {
        if (chunkBytes > 0) {
            body.addChunk(chunkBytes);
        }
        paidBookkeepingBytes += bookkeepingBytes;
        body.append(record.future.timestampMillis(), record.payloadBytes, record.key, record.value, record.headers);
        records.add(record.future, this);
    }

    /** Closes the batch to records. One that is still to be prepared keeps a pin, which {@link #markReady} drops. */
    void seal(boolean needsPreparing) {
        if (needsPreparing) {
            body.pin();
        }
        stage = needsPreparing ? Stage.SEALED : Stage.READY;
    }

    void markReady() {
        stage = Stage.READY;
        body.unpin();
    }

    void markAwaited() {
        if (!awaited && isOpen() && queue.topic().settings().lingerEndsOnWait()) {
            awaited = true;
            queue.signalNow();
        }
    }

    /** Moves the first records' futures to a new batch, whose bytes are still to be filled in. */
    Batch splitOff(int recordCount) {
        QueueContext context = queue.topic().context();
        Batch part = new Batch(queue, queue.newBody(), context.outstanding().join(cohort), createdNanos, capacityBytes);
        records.moveTo(part.records, part, recordCount);
        part.paidBookkeepingBytes = part.records.bookkeepingBytes();
        paidBookkeepingBytes -= part.paidBookkeepingBytes;
        context.budget().overdraw(queue.account(), OVERHEAD_BYTES);
        part.seal(true);
        return part;
    }

    /** Gives back all but the chunks. The records have had their callbacks, or have moved to other batches. */
    void retire() {
        QueueContext context = queue.topic().context();
        context.budget().release(queue.account(), (long) OVERHEAD_BYTES + paidBookkeepingBytes);
        context.outstanding().leave(cohort);
    }

    private boolean isPaidFor(RecordFuture future) {
        return records.bookkeepingBytes() + future.bookkeepingBytes() <= paidBookkeepingBytes;
    }

    private void settle(Runnable outcome) {
        assert completion == null : "settled twice";
        completion = outcome;
        body.unpin();
    }
}
