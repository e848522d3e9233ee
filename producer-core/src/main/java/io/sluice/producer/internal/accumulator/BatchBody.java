package io.sluice.producer.internal.accumulator;

import io.sluice.producer.internal.memory.MemoryBudget.Account;
import io.sluice.protocol.internal.record.RecordWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * A batch's encoded records, in a chain of chunks that starts small and doubles.
 *
 * <p>It has one writer at a time: appenders under the partition's lock, then whoever compresses it. Its chunks go back
 * to the pool when the last pin is gone, because a batch can expire while a socket or a codec still reads it.
 */
final class BatchBody {
    /** An array's header, and its places in this object's lists. */
    static final int CHUNK_OVERHEAD_BYTES = 32;

    private static final byte[] NO_CHUNK = {};
    private static final int CACHE_LINE_BYTES = 64;
    private static final int FETCH_AHEAD_BYTES = 1024;

    private final QueueContext context;
    private final Account account;
    private final List<byte[]> chunks = new ArrayList<>(1);
    private final AtomicInteger pins = new AtomicInteger(1);
    private int[] chunkLengths = new int[2];
    private byte[] tail = NO_CHUNK;
    private int tailLength;
    private int tailFetched;

    private int recordCount;
    private int rawBytes;
    private int storedBytes;
    private int largestRecordBytes;
    private long baseTimestampMillis;
    private long maxTimestampMillis;

    BatchBody(QueueContext context, Account account) {
        this.context = context;
        this.account = account;
    }

    /** The size of the records before compression. */
    int rawBytes() {
        return rawBytes;
    }

    /** The size of what the chunks hold now. */
    int storedBytes() {
        return storedBytes;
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

    /** How many bytes a record would take as the next one here. */
    int sizeOfNext(long timestampMillis, int payloadBytes) {
        long delta = recordCount == 0 ? 0 : timestampMillis - baseTimestampMillis;
        return RecordWriter.sizeOf(recordCount, delta, payloadBytes);
    }

    boolean tailHasRoom(int recordBytes) {
        return recordBytes <= tail.length - tailLength;
    }

    /** The size of the chunk to add for a record, when the batch will take at most {@code roomBytes} more. */
    int nextChunkBytes(int recordBytes, int roomBytes) {
        int grown = Integer.bitCount(tail.length) == 1 ? 2 * tail.length : 0; // a large record's own chunk is no trend
        return context.chunks().chunkBytesFor(recordBytes, Math.min(grown, roomBytes));
    }

    /** Adds a chunk that the caller has paid for. */
    void addChunk(int chunkBytes) {
        byte[] chunk = context.chunks().take(chunkBytes);
        if (!chunks.isEmpty()) {
            chunkLengths[chunks.size() - 1] = tailLength;
        }
        if (chunks.size() == chunkLengths.length) {
            chunkLengths = Arrays.copyOf(chunkLengths, 2 * chunkLengths.length);
        }
        chunks.add(chunk);
        tail = chunk;
        tailLength = 0;
        tailFetched = 0;
    }

    /** Encodes a record that the last chunk has room for. */
    void append(
            long timestampMillis,
            int payloadBytes,
            byte @Nullable [] key,
            byte @Nullable [] value,
            byte @Nullable [] headers) {
        if (tailLength + payloadBytes > tailFetched) {
            fetchForWriting();
        }
        long delta = deltaOf(timestampMillis);
        advanceTo(RecordWriter.write(tail, tailLength, recordCount, delta, payloadBytes, key, value, headers));
    }

    /** Copies a record from another batch, taking whatever memory that needs. */
    void appendCopy(long timestampMillis, byte[] payload, int from, int payloadBytes) {
        int recordBytes = sizeOfNext(timestampMillis, payloadBytes);
        if (!tailHasRoom(recordBytes)) {
            addChunkOnCredit(nextChunkBytes(recordBytes, Integer.MAX_VALUE));
        }
        long delta = deltaOf(timestampMillis);
        advanceTo(RecordWriter.write(tail, tailLength, recordCount, delta, payload, from, payloadBytes));
    }

    /** Replaces the contents with their compressed form, in the same chunks, and frees those that are left over. */
    void overwrite(byte[] compressed, int length) {
        int copied = 0;
        int used = 0;
        while (copied < length) {
            if (used == chunks.size()) {
                addChunkOnCredit(length - copied); // data that will not compress grows by the codec's framing
            }
            tail = chunks.get(used);
            tailLength = Math.min(tail.length, length - copied);
            System.arraycopy(compressed, copied, tail, 0, tailLength);
            chunkLengths[used++] = tailLength;
            copied += tailLength;
        }
        storedBytes = length;
        free(chunks.subList(used, chunks.size()));
    }

    void copyTo(byte[] destination) {
        int position = 0;
        for (int i = 0; i < chunks.size(); i++) {
            System.arraycopy(chunks.get(i), 0, destination, position, lengthOf(i));
            position += lengthOf(i);
        }
    }

    void addViewsTo(List<ByteBuffer> views) {
        for (int i = 0; i < chunks.size(); i++) {
            views.add(ByteBuffer.wrap(chunks.get(i), 0, lengthOf(i)));
        }
    }

    void pin() {
        int before = pins.getAndIncrement();
        assert before > 0 : "pinned after its chunks were recycled";
    }

    void unpin() {
        if (pins.decrementAndGet() == 0) {
            tail = NO_CHUNK;
            free(chunks);
        }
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

    private long deltaOf(long timestampMillis) {
        if (recordCount == 0) {
            baseTimestampMillis = timestampMillis;
        }
        maxTimestampMillis = Math.max(maxTimestampMillis, timestampMillis);
        return timestampMillis - baseTimestampMillis;
    }

    private void advanceTo(int position) {
        int recordBytes = position - tailLength;
        tailLength = position;
        recordCount++;
        rawBytes += recordBytes;
        storedBytes = rawBytes;
        largestRecordBytes = Math.max(largestRecordBytes, recordBytes);
    }

    private int lengthOf(int chunk) {
        return chunk == chunks.size() - 1 ? tailLength : chunkLengths[chunk];
    }

    private void addChunkOnCredit(int chunkBytes) {
        context.budget().overdraw(account, (long) chunkBytes + CHUNK_OVERHEAD_BYTES);
        addChunk(chunkBytes);
    }

    private void free(List<byte[]> unused) {
        long bytes = 0;
        for (byte[] chunk : unused) {
            bytes += chunk.length + CHUNK_OVERHEAD_BYTES;
        }
        context.chunks().recycle(unused, account, bytes);
        unused.clear();
    }
}
