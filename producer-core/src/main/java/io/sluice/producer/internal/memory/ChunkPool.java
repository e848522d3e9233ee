package io.sluice.producer.internal.memory;

import org.jspecify.annotations.Nullable;

/**
 * Keeps chunks for reuse, in sizes that are powers of two. It keeps no more than the {@link MemoryBudget} has free, so
 * that chunks in use and chunks in waiting together stay within {@code buffer.memory}. The monitor guards the free lists.
 */
public final class ChunkPool {
    public static final int MIN_CHUNK_BYTES = 128;

    private static final int MAX_CHUNK_BYTES = 64 * 1024;

    /** A small buffer gets small chunks, or a few half-empty ones would use it up. */
    private static final int MIN_CHUNKS_PER_BUFFER = 128;

    private final MemoryBudget budget;
    private final int maxChunkBytes;

    /** The first free chunk of each size, by the size's power of two. */
    private final @Nullable Chunk[] free = new Chunk[Integer.SIZE];

    private long pooledBytes;

    public ChunkPool(MemoryBudget budget) {
        this.budget = budget;
        long share = Long.highestOneBit(budget.capacityBytes() / MIN_CHUNKS_PER_BUFFER);
        this.maxChunkBytes = (int) Math.max(MIN_CHUNK_BYTES, Math.min(MAX_CHUNK_BYTES, share));
    }

    int largestPooledRecordBytes() {
        return maxChunkBytes / 4;
    }

    /**
     * The size of the chunk to take for a record. Records are never cut across chunks, so a large one gets a chunk of
     * exactly its size rather than leaving much of a pooled one empty.
     *
     * @param wishedBytes how much the caller expects to write, this record included
     */
    public int chunkBytesFor(int recordBytes, int wishedBytes) {
        if (recordBytes > largestPooledRecordBytes()) {
            return recordBytes;
        }
        int bytes = Math.max(MIN_CHUNK_BYTES, Math.max(recordBytes, Math.min(wishedBytes, maxChunkBytes)));
        return Integer.highestOneBit(bytes - 1) << 1;
    }

    /** Returns an unlinked chunk of that size, with anything in it. The caller has reserved it in the budget. */
    public Chunk take(int bytes) {
        Chunk chunk = poll(bytes);
        return chunk != null ? chunk : new Chunk(bytes);
    }

    /**
     * Takes a chain of chunks back, then releases what was paid for them and {@code otherBytes} more, so that a thread
     * this wakes finds them here.
     */
    public void recycle(@Nullable Chunk first, Account account, long otherBytes) {
        budget.release(account, keep(first) + otherBytes);
    }

    /** Lets go of what the budget no longer has free, the largest chunks first. */
    public synchronized void trim() {
        for (int size = maxChunkBytes; size >= MIN_CHUNK_BYTES && pooledBytes > budget.freeBytes(); ) {
            if (unlink(size) == null) {
                size /= 2;
            }
        }
    }

    /** Returns what the chunks had cost. */
    private synchronized long keep(@Nullable Chunk first) {
        long paidBytes = 0;
        Chunk next = first;
        while (next != null) {
            Chunk chunk = next;
            next = chunk.next;
            int size = chunk.bytes.length;
            paidBytes += Chunk.costOf(size);
            if (isPooledSize(size) && pooledBytes + size <= budget.freeBytes() + paidBytes) {
                chunk.next = free[Integer.numberOfTrailingZeros(size)];
                free[Integer.numberOfTrailingZeros(size)] = chunk;
                pooledBytes += size;
            }
        }
        return paidBytes;
    }

    private synchronized @Nullable Chunk poll(int size) {
        Chunk chunk = isPooledSize(size) ? unlink(size) : null;
        trim();
        return chunk;
    }

    private @Nullable Chunk unlink(int size) {
        Chunk chunk = free[Integer.numberOfTrailingZeros(size)];
        if (chunk != null) {
            free[Integer.numberOfTrailingZeros(size)] = chunk.next;
            chunk.next = null;
            pooledBytes -= size;
        }
        return chunk;
    }

    private boolean isPooledSize(int bytes) {
        return Integer.bitCount(bytes) == 1 && bytes >= MIN_CHUNK_BYTES && bytes <= maxChunkBytes;
    }
}
