package io.sluice.broker.internal.log;

/** Counts the heap that stored batches take. Replicas share a batch, so it counts once, until the last log drops it. */
public final class LogMemory {
    /** A generous figure for the objects that describe one batch. */
    private static final int BYTES_PER_BATCH = 320;

    private long usedBytes;
    private long batchesSeen;

    public long usedBytes() {
        return usedBytes;
    }

    /** A number that orders the batches of all partitions by age. */
    long nextAppendOrder() {
        return batchesSeen++;
    }

    void retain(StoredBatch batch) {
        if (batch.holders++ == 0) usedBytes += batch.sizeBytes() + BYTES_PER_BATCH;
    }

    void release(StoredBatch batch) {
        if (--batch.holders == 0) usedBytes -= batch.sizeBytes() + BYTES_PER_BATCH;
    }
}
