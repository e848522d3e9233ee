package io.sluice.producer.internal.accumulator;

import io.sluice.compression.internal.Codec;
import io.sluice.producer.internal.completion.BatchListener;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.completion.RecordRange;
import io.sluice.protocol.internal.record.BatchHeader;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Records that travel together to one partition: their bytes and their numbers. Who waits for them is its {@link
 * BatchListener}'s business. While it is open, its queue's lock guards it. The Sender owns it from when it takes it until
 * it hands it to the completion thread.
 */
public final class ProducerBatch extends OutgoingBatch {
    /** How far the bytes are. */
    private enum Stage {
        OPEN,
        /** Closed to records, and waiting for a codec or for its share of a split batch. */
        SEALED,
        READY
    }

    final PartitionQueue queue;
    final BatchBody body;

    // Its places in its queue's two lists. Links here make queueing allocate nothing, so it cannot fail.
    @Nullable
    ProducerBatch nextQueued;

    @Nullable
    ProducerBatch nextToCompress;

    int requestedPartition;

    private final BatchListener listener;
    private final long createdNanos;
    private final long lingerEndNanos;
    private volatile Stage stage = Stage.OPEN;
    private @Nullable Throwable preparationFailure;

    /** Null while it carries all of its listener's records. */
    private @Nullable RecordRange range;

    private volatile @Nullable Runnable completion;

    ProducerBatch(
            PartitionQueue queue, BatchBody body, BatchListener listener, long createdNanos, long lingerEndNanos) {
        this.queue = queue;
        this.body = body;
        this.listener = listener;
        this.createdNanos = createdNanos;
        this.lingerEndNanos = lingerEndNanos;
    }

    @Override
    public int recordCount() {
        return range == null ? body.recordCount() : range.size();
    }

    @Override
    public long createdNanos() {
        return createdNanos;
    }

    public long lingerEndNanos() {
        return lingerEndNanos;
    }

    public boolean isOpen() {
        return stage == Stage.OPEN;
    }

    public boolean isReady() {
        return stage == Stage.READY;
    }

    /** What went wrong while a batch that is now ready was compressed or split. Its bytes are then of no use. */
    public @Nullable Throwable preparationFailure() {
        return preparationFailure;
    }

    @Override
    public int wireBytes() {
        return BatchHeader.BYTES + body.storedBytes();
    }

    @Override
    public int uncompressedBytes() {
        return BatchHeader.BYTES + body.rawBytes();
    }

    @Override
    public int largestRecordBytes() {
        return body.largestRecordBytes();
    }

    @Override
    public double fill() {
        return Math.min(1, (double) uncompressedBytes() / Math.max(1, body.capacityBytes()));
    }

    /** In a topic's unassigned queue, the partition that all of its records were sent to, or -1. */
    public int requestedPartition() {
        return requestedPartition;
    }

    @Override
    public long baseTimestampMillis() {
        return body.baseTimestampMillis();
    }

    @Override
    public long maxTimestampMillis() {
        return body.maxTimestampMillis();
    }

    @Override
    public Codec codec() {
        return queue.topic().settings().codec();
    }

    @Override
    public List<ByteBuffer> pinBody() {
        listener.onSending();
        body.pin();
        return body.views();
    }

    @Override
    public void unpin() {
        body.unpin();
    }

    /** Settles on success. An offset or a time of -1 means that the broker gave none. */
    public void succeed(long baseOffset, long logAppendTimeMillis) {
        queue.topic().context().budget().onAcknowledged(queue.account());
        settle(new Report(range(), baseOffset, logAppendTimeMillis, null));
    }

    public void fail(RecordFailure failure) {
        settle(new Report(range(), -1, -1, failure));
    }

    public boolean hasOutcome() {
        return completion != null;
    }

    /** The work for the completion thread, to tell the listener the outcome. */
    public Runnable completion() {
        return Objects.requireNonNull(completion, "completed before it was settled");
    }

    RecordRange range() {
        return range != null ? range : new RecordRange(listener, 0, body.recordCount());
    }

    /** Closes the batch to records. One that is still to be prepared keeps a pin, which {@link #markReady} drops. */
    void seal(boolean needsPreparing) {
        if (needsPreparing) {
            body.pin();
        }
        stage = needsPreparing ? Stage.SEALED : Stage.READY;
    }

    void markReady(@Nullable Throwable failure) {
        preparationFailure = failure;
        stage = Stage.READY;
        body.unpin();
    }

    /** Makes a batch for some of this one's records, whose bytes are still to be filled in. */
    ProducerBatch newPart(RecordRange records) {
        QueueContext context = queue.topic().context();
        BatchBody partBody = new BatchBody(context, queue.account(), body.capacityBytes());
        ProducerBatch part = new ProducerBatch(queue, partBody, listener, createdNanos, 0);
        part.range = records;
        part.seal(true);
        context.budget().overdraw(queue.account(), BatchBody.OVERHEAD_BYTES);
        return part;
    }

    private void settle(Runnable outcome) {
        assert completion == null : "settled twice";
        completion = outcome;
        body.unpin();
    }

    private record Report(
            RecordRange range,
            long baseOffset,
            long logAppendTimeMillis,
            @Nullable RecordFailure failure) implements Runnable {
        @Override
        public void run() {
            range.report(baseOffset, logAppendTimeMillis, failure);
        }
    }
}
