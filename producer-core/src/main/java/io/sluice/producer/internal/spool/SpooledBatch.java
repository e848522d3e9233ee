package io.sluice.producer.internal.spool;

import io.sluice.compression.internal.Codec;
import io.sluice.producer.internal.accumulator.OutgoingBatch;
import io.sluice.protocol.internal.record.BatchHeader;
import io.sluice.spool.internal.format.BatchShape;
import io.sluice.spool.internal.log.EncodedBatch;
import io.sluice.spool.internal.log.Rejection;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A run of a partition's spooled records that travel as one batch. It has its bytes only while it can go soon, since they
 * can always be read again. The sizes and timestamps are known only then.
 */
final class SpooledBatch extends OutgoingBatch {
    /** The bytes, and what gives their memory back. */
    record Contents(EncodedBatch encoded, long storedNanos, int targetBytes, Runnable free) {}

    /** The position of its first record in the spool. */
    final long first;

    /** Once it has failed, why each record that is not in the dead-letter file yet belongs there. */
    List<Rejection> rejections = List.of();

    boolean isCountedAsDuplicate;

    /** Where Kafka has it, if a broker has said so. */
    long baseOffset = -1;

    private final int records;
    private @Nullable Contents contents;

    SpooledBatch(long first, int records) {
        this.first = first;
        this.records = records;
    }

    long end() {
        return first + records;
    }

    /** A batch of the records from one index up to another, whose bytes are still to be read. */
    SpooledBatch part(int from, int to) {
        SpooledBatch part = new SpooledBatch(first + from, to - from);
        part.isCountedAsDuplicate = isCountedAsDuplicate;
        return part;
    }

    /** Whether an attempt with these records may have been written, under their present numbers or earlier ones. */
    boolean mayBeInLog() {
        return isInDoubt() || isCountedAsDuplicate;
    }

    boolean isLoaded() {
        return contents != null;
    }

    void load(Contents loaded) {
        contents = loaded;
    }

    /** Frees the bytes, unless a connection may still be writing them. */
    void unload() {
        if (contents != null && !isInFlight()) {
            contents.free().run();
            contents = null;
        }
    }

    @Override
    public int recordCount() {
        return records;
    }

    @Override
    public Codec codec() {
        return shape().codec();
    }

    @Override
    public int wireBytes() {
        return BatchHeader.BYTES + contents().encoded().bodyBytes();
    }

    @Override
    public int uncompressedBytes() {
        return BatchHeader.BYTES + shape().rawBytes();
    }

    /** The spool does not store the largest size, so this is the average. */
    @Override
    public int largestRecordBytes() {
        return shape().rawBytes() / records;
    }

    @Override
    public double fill() {
        return Math.min(1, (double) wireBytes() / Math.max(1, contents().targetBytes()));
    }

    @Override
    public long createdNanos() {
        return contents().storedNanos();
    }

    @Override
    public long baseTimestampMillis() {
        return shape().baseTimestampMillis();
    }

    @Override
    public long maxTimestampMillis() {
        return shape().maxTimestampMillis();
    }

    @Override
    public List<ByteBuffer> pinBody() {
        List<ByteBuffer> views = new ArrayList<>();
        contents().encoded().body().forEach(part -> views.add(part.duplicate()));
        return views;
    }

    /** The bytes are kept for as long as the batch is in flight, so there is nothing to count. */
    @Override
    public void unpin() {}

    private BatchShape shape() {
        return contents().encoded().shape();
    }

    private Contents contents() {
        return Objects.requireNonNull(contents, "the batch has not been read");
    }
}
