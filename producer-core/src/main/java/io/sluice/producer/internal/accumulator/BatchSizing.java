package io.sluice.producer.internal.accumulator;

/**
 * How large a topic's batches should grow, from its settings and from what has happened to earlier ones. Updates that
 * race may lose one observation, which the next makes good.
 */
public final class BatchSizing {
    /** Batches vary, so aim a little below {@code batch.size} when guessing how well one will compress. */
    private static final double CAUTION = 1.05;

    /** Compressing a batch takes scratch space of twice its size, which should stay small beside the buffer. */
    private static final int MIN_COMPRESSED_BATCHES_PER_BUFFER = 32;

    private final int batchBytes;
    private final int maxRawBytes;
    private volatile int smallestRefusedBytes = Integer.MAX_VALUE;
    private volatile double expectedRatio = 1;
    private volatile int capacityBytes;

    BatchSizing(int batchBytes, int maxRequestBytes, long bufferBytes) {
        this.batchBytes = Math.min(batchBytes, maxRequestBytes);
        long affordableBytes = Math.max(batchBytes, bufferBytes / MIN_COMPRESSED_BATCHES_PER_BUFFER);
        this.maxRawBytes = (int) Math.min(maxRequestBytes, affordableBytes);
        this.capacityBytes = this.batchBytes;
    }

    /** How many uncompressed bytes, its header included, fill a new batch. */
    int capacityBytes() {
        return capacityBytes;
    }

    /** Whether the topic has refused a batch of this size or less. */
    public boolean isKnownTooLarge(int wireBytes) {
        return wireBytes >= smallestRefusedBytes;
    }

    /** How many parts to make of a batch that is too large. */
    public int partsFor(int wireBytes) {
        return (int) Math.max(2, Math.ceil((double) wireBytes / Math.max(1, smallestRefusedBytes / 2)));
    }

    /** Remembers that the topic's limit is below this size. Brokers do not say what it is. */
    public void onRefused(int wireBytes) {
        smallestRefusedBytes = Math.min(smallestRefusedBytes, wireBytes);
        update();
    }

    /** Forgets the limit, which may have been raised since. */
    public void forgetLimit() {
        smallestRefusedBytes = Integer.MAX_VALUE;
        update();
    }

    /** Believes bad news at once and good news by degrees. */
    void onCompressed(int rawBytes, int compressedBytes) {
        double ratio = Math.min(1, CAUTION * compressedBytes / rawBytes);
        expectedRatio = Math.max(ratio, (expectedRatio + ratio) / 2);
        update();
    }

    private void update() {
        int targetBytes = Math.min(batchBytes, smallestRefusedBytes / 2);
        capacityBytes = (int) Math.min(maxRawBytes, targetBytes / expectedRatio);
    }
}
