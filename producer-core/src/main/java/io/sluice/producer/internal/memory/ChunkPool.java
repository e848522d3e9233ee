package io.sluice.producer.internal.memory;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps byte arrays for reuse, in sizes that are powers of two. It keeps no more than the {@link MemoryBudget} has free, so
 * that chunks in use and chunks in waiting together stay within {@code buffer.memory}. The monitor guards the shelves.
 */
public final class ChunkPool {
    private static final int MIN_CHUNK_BYTES = 128;
    private static final int MAX_CHUNK_BYTES = 64 * 1024;

    /** A small buffer gets small chunks, or a few half-empty ones would use it up. */
    private static final int MIN_CHUNKS_PER_BUFFER = 128;

    private final MemoryBudget budget;
    private final int maxChunkBytes;
    private final List<List<byte[]>> shelves = new ArrayList<>();
    private long pooledBytes;

    public ChunkPool(MemoryBudget budget) {
        this.budget = budget;
        long share = Long.highestOneBit(budget.capacityBytes() / MIN_CHUNKS_PER_BUFFER);
        this.maxChunkBytes = (int) Math.max(MIN_CHUNK_BYTES, Math.min(MAX_CHUNK_BYTES, share));
        for (int size = MIN_CHUNK_BYTES; size <= maxChunkBytes; size *= 2) {
            shelves.add(new ArrayList<>());
        }
    }

    public int largestPooledRecordBytes() {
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

    /** Returns an array of that size, with anything in it. The caller has reserved it in the budget. */
    public byte[] take(int bytes) {
        byte[] chunk = poll(bytes);
        return chunk != null ? chunk : new byte[bytes];
    }

    /**
     * Takes the chunks from {@code first} on out of a list, then releases what was paid for them, so that a thread this
     * wakes finds them here.
     */
    public void recycle(List<byte[]> chunks, int first, MemoryBudget.Account account, long paidBytes) {
        shelve(chunks, first, budget.freeBytes() + paidBytes);
        budget.release(account, paidBytes);
    }

    private synchronized void shelve(List<byte[]> chunks, int first, long limitBytes) {
        while (chunks.size() > first) {
            byte[] chunk = chunks.remove(chunks.size() - 1);
            try {
                if (isPooledSize(chunk.length) && pooledBytes + chunk.length <= limitBytes) {
                    shelfOf(chunk.length).add(chunk);
                    pooledBytes += chunk.length;
                }
            } catch (OutOfMemoryError shelfCannotGrow) {
                // The heap needs the chunk more than we do.
            }
        }
    }

    private synchronized byte @Nullable [] poll(int bytes) {
        byte[] chunk = isPooledSize(bytes) && !shelfOf(bytes).isEmpty() ? takeFrom(shelfOf(bytes)) : null;
        trim();
        return chunk;
    }

    /** Lets go of what the budget no longer has free. */
    public synchronized void trim() {
        for (int i = shelves.size() - 1; i >= 0 && pooledBytes > budget.freeBytes(); i--) {
            List<byte[]> shelf = shelves.get(i);
            while (!shelf.isEmpty() && pooledBytes > budget.freeBytes()) {
                takeFrom(shelf);
            }
        }
    }

    private byte[] takeFrom(List<byte[]> shelf) {
        byte[] chunk = shelf.remove(shelf.size() - 1);
        pooledBytes -= chunk.length;
        return chunk;
    }

    private boolean isPooledSize(int bytes) {
        return Integer.bitCount(bytes) == 1 && bytes >= MIN_CHUNK_BYTES && bytes <= maxChunkBytes;
    }

    private List<byte[]> shelfOf(int bytes) {
        return shelves.get(Integer.numberOfTrailingZeros(bytes / MIN_CHUNK_BYTES));
    }
}
