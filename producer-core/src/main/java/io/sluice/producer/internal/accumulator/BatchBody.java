package io.sluice.producer.internal.accumulator;

import io.sluice.producer.internal.memory.Account;
import io.sluice.producer.internal.memory.Chunk;
import io.sluice.protocol.internal.record.BatchBuilder;
import io.sluice.protocol.internal.record.BatchHeader;
import io.sluice.protocol.internal.record.RecordEncoder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A batch's encoded records, in a chain of chunks that starts small and doubles.
 *
 * <p>It has one writer at a time: appenders under the partition's lock, then whoever compresses it. Its chunks go back
 * to the pool when the last pin is gone, because a batch can expire while a socket or a codec still reads it.
 */
final class BatchBody {
    /** This object, its batch, and the places that a batch earns its partition in the Sender's index. */
    static final int OVERHEAD_BYTES = 352;

    private static final byte[] NO_CHUNK = {};
    private static final int CACHE_LINE_BYTES = 64;
    private static final int FETCH_AHEAD_BYTES = 1024;

    private final QueueContext context;
    private final Account account;
    private final int capacityBytes;

    private final AtomicInteger pins = new AtomicInteger(1);
    private @Nullable Chunk first;
    private @Nullable Chunk last;

    // The last chunk's array and length, which is all that appending needs of it.
    private byte[] tail = NO_CHUNK;
    private int tailLength;
    private int tailFetched;

    /** A payload fits for sure if it would end before this, whatever its prefix, and leaves the batch short of full. */
    private int safeLimit;

    private int recordCount;
    private int rawBytes;
    private int compressedBytes = -1;
    private int largestRecordBytes;
    private long baseTimestampMillis;
    private long maxTimestampMillis;

    /** The capacity counts uncompressed bytes, the batch's header included. The caller pays {@link #OVERHEAD_BYTES}. */
    BatchBody(QueueContext context, Account account, int capacityBytes) {
        this.context = context;
        this.account = account;
        this.capacityBytes = capacityBytes;
    }

    int recordCount() {
        return recordCount;
    }

    int capacityBytes() {
        return capacityBytes;
    }

    int roomBytes() {
        return capacityBytes - BatchHeader.BYTES - rawBytes;
    }

    /** The size of the records before compression. */
    int rawBytes() {
        return rawBytes;
    }

    /** The size of what the chunks hold now. */
    int storedBytes() {
        return compressedBytes < 0 ? rawBytes : compressedBytes;
    }

    int largestRecordBytes() {
        return largestRecordBytes;
    }

    long baseTimestampMillis() {
        return baseTimestampMillis;
    }

    long maxTimestampMillis() {
        return maxTimestampMillis;
    }

    /** A cheap test that errs towards false. The slow path then measures the record with {@link #sizeOfNext}. */
    boolean surelyHasRoom(int payloadBytes) {
        return payloadBytes < Math.min(safeLimit - tailLength, BatchSizing.SAFE_BYTES);
    }

    /** How many bytes a record would take as the next one here. */
    int sizeOfNext(long timestampMillis, int payloadBytes) {
        return RecordEncoder.sizeOf(recordCount, timestampMillis - baseTimestampMillis, payloadBytes);
    }

    /** The size of the chunk to add before a record can follow, at least as wished, or 0 if the last one has room. */
    int chunkBytesFor(int recordBytes, int wishedBytes) {
        if (recordBytes <= tail.length - tailLength) {
            return 0;
        }
        int grown = Integer.bitCount(tail.length) == 1 ? 2 * tail.length : 0; // a large record's own chunk is no trend
        return context.chunks().chunkBytesFor(recordBytes, Math.min(Math.max(grown, wishedBytes), roomBytes()));
    }

    /** Adds a chunk that the caller has paid for. If that runs out of memory, nothing has changed. */
    void addChunk(int chunkBytes) {
        Chunk chunk = context.chunks().take(chunkBytes);
        if (last == null) {
            first = chunk;
        } else {
            last.length = tailLength;
            last.next = chunk;
        }
        last = chunk;
        tail = chunk.bytes;
        tailLength = 0;
        tailFetched = 0;
        safeLimit = Math.min(chunkBytes, roomBytes()) - RecordEncoder.MAX_PREFIX_BYTES;
    }

    /** Sets the time from which all records count theirs, before the first is appended. */
    void startAt(long timestampMillis) {
        baseTimestampMillis = timestampMillis;
    }

    /** Encodes a record that the last chunk has room for. */
    void append(
            long timestampMillis,
            int payloadBytes,
            byte @Nullable [] key,
            byte @Nullable [] value,
            byte @Nullable [] headers) {
        int payloadPosition = writePrefix(timestampMillis, payloadBytes);
        commit(timestampMillis, RecordEncoder.writePayload(tail, payloadPosition, key, value, headers));
    }

    /** Encodes a record that the last chunk has room for. */
    void append(SerializedRecord record) {
        int payloadPosition = writePrefix(record.timestampMillis, record.payloadBytes);
        commit(record.timestampMillis, record.writePayload(tail, payloadPosition));
    }

    /** Gives an empty body the records of a batch that has been split, taking whatever memory that needs. */
    void fill(BatchBuilder records) {
        addChunkOnCredit(records.rawBytes());
        System.arraycopy(records.array(), 0, tail, 0, records.rawBytes());
        tailLength = records.rawBytes();
        rawBytes = records.rawBytes();
        recordCount = records.records();
        largestRecordBytes = records.largestRecordBytes();
        baseTimestampMillis = records.baseTimestampMillis();
        maxTimestampMillis = records.maxTimestampMillis();
    }

    /** Replaces the contents with their compressed form, in the same chunks, and frees those that are left over. */
    void overwrite(byte[] compressed, int length) {
        if (length > rawBytes) {
            addChunkOnCredit(length - rawBytes); // data that will not compress grows by the codec's framing
        }
        int copied = 0;
        Chunk chunk = first;
        for (; chunk != null && copied < length; chunk = chunk.next) {
            chunk.length = Math.min(chunk.bytes.length, length - copied);
            System.arraycopy(compressed, copied, chunk.bytes, 0, chunk.length);
            copied += chunk.length;
            last = chunk;
            tailLength = chunk.length;
        }
        Objects.requireNonNull(last).next = null;
        tail = NO_CHUNK;
        compressedBytes = length;
        context.chunks().recycle(chunk, account, 0);
    }

    void copyTo(byte[] destination) {
        int position = 0;
        for (Chunk chunk = first; chunk != null; chunk = chunk.next) {
            System.arraycopy(chunk.bytes, 0, destination, position, lengthOf(chunk));
            position += lengthOf(chunk);
        }
    }

    List<ByteBuffer> views() {
        List<ByteBuffer> views = new ArrayList<>();
        for (Chunk chunk = first; chunk != null; chunk = chunk.next) {
            views.add(ByteBuffer.wrap(chunk.bytes, 0, lengthOf(chunk)));
        }
        return views;
    }

    void pin() {
        int before = pins.getAndIncrement();
        assert before > 0 : "pinned after its chunks were recycled";
    }

    void unpin() {
        if (pins.decrementAndGet() == 0) {
            Chunk chunks = first;
            first = null;
            last = null;
            tail = NO_CHUNK;
            context.chunks().recycle(chunks, account, OVERHEAD_BYTES);
        }
    }

    private int writePrefix(long timestampMillis, int payloadBytes) {
        if (tailLength + payloadBytes > tailFetched) {
            fetchForWriting();
        }
        return RecordEncoder.writePrefix(
                tail, tailLength, recordCount, timestampMillis - baseTimestampMillis, payloadBytes);
    }

    private void commit(long timestampMillis, int endPosition) {
        int recordBytes = endPosition - tailLength;
        tailLength = endPosition;
        recordCount++;
        rawBytes += recordBytes;
        largestRecordBytes = Math.max(largestRecordBytes, recordBytes);
        maxTimestampMillis = Math.max(maxTimestampMillis, timestampMillis);
    }

    /**
     * Asks the CPU for the tail's next free bytes, which the Sender's core read last. Unlocking a queue is a fence, so
     * otherwise each record would wait out its own cache misses.
     */
    private void fetchForWriting() {
        tailFetched = Math.min(tail.length, tailLength + FETCH_AHEAD_BYTES);
        for (int i = tailLength; i < tailFetched; i += CACHE_LINE_BYTES) {
            tail[i] = 0;
        }
    }

    private int lengthOf(Chunk chunk) {
        return chunk.next == null ? tailLength : chunk.length;
    }

    private void addChunkOnCredit(int chunkBytes) {
        addChunk(chunkBytes);
        context.budget().overdraw(account, Chunk.costOf(chunkBytes));
    }
}
