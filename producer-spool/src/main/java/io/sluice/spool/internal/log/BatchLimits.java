package io.sluice.spool.internal.log;

/**
 * How large a batch a read may make. Sizes are after compression, and no limit keeps out a first record.
 *
 * @param maxBytes a stored batch that is larger is split
 * @param targetBytes where a batch that is encoded anew ends
 * @param smallBytes stored batches below this size are merged with their neighbours
 */
public record BatchLimits(int maxRecords, int maxBytes, int targetBytes, int smallBytes) {
    /** From this size on, a short round trip costs less than encoding a batch again would. */
    private static final int SMALL_BYTES = 16 * 1024;

    /** Bounds the memory for records that compress very well. */
    private static final int MAX_MERGED_RAW_BYTES = 4 << 20;

    /** For a leader that answers quickly. */
    public BatchLimits(int maxRecords, int maxBytes, int targetBytes) {
        this(maxRecords, maxBytes, targetBytes, Math.min(SMALL_BYTES, targetBytes / 2));
    }

    /** For a batch that has its numbers, and so must have just these records again. */
    public static BatchLimits exactly(int records) {
        return new BatchLimits(records, Integer.MAX_VALUE, Integer.MAX_VALUE);
    }

    /** Whether a stored batch can go as it is. */
    public boolean admits(int records, int bodyBytes) {
        return records == 1 || (records <= maxRecords && bodyBytes <= maxBytes);
    }

    /** Whether a stored batch is worth merging with its neighbours. */
    public boolean isSmall(int bodyBytes) {
        return isExact() || bodyBytes < smallBytes;
    }

    boolean isExact() {
        return targetBytes == Integer.MAX_VALUE;
    }

    boolean isFull(double expectedBytes, int rawBytes) {
        return !isExact() && (expectedBytes > targetBytes || rawBytes > MAX_MERGED_RAW_BYTES);
    }
}
