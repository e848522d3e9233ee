package io.sluice.producer.internal.metrics;

import java.util.Arrays;

/**
 * Counts durations for each period of a window in buckets that widen with the value, so that the relative
 * error is bounded. HdrHistogram would take tens of kilobytes for each of thousands of topics.
 */
final class Histogram {
    /** Buckets are at least 2^13 ns (8 µs) wide. */
    private static final int UNIT_BITS = 13;

    /** Durations above 2^40 ns (18 minutes) share the last bucket. */
    private static final int RANGE_BITS = 40 - UNIT_BITS;

    private final int precisionBits;
    private final int[][] slots;

    /** Each doubling of the value is divided into 2^precisionBits buckets. */
    Histogram(int periods, int precisionBits) {
        this.precisionBits = precisionBits;
        this.slots = new int[periods][(RANGE_BITS - precisionBits + 1) << precisionBits];
    }

    void add(int slot, long nanos) {
        long units = Math.min(Math.max(nanos, 0) >> UNIT_BITS, (1L << RANGE_BITS) - 1);
        int shift = Math.max(0, 63 - Long.numberOfLeadingZeros(units) - precisionBits);
        slots[slot][(shift << precisionBits) + (int) (units >> shift)]++;
    }

    void clear(int slot) {
        Arrays.fill(slots[slot], 0);
    }

    /** The middle of the bucket that holds the sample of this rank, counting from 1. */
    double nanosAtRank(long rank) {
        int bucket = 0;
        for (long seen = 0; bucket < slots[0].length - 1; bucket++) {
            for (int[] counts : slots) seen += counts[bucket];
            if (seen >= rank) break;
        }
        int shift = Math.max(0, (bucket >> precisionBits) - 1);
        return Math.scalb(bucket - (shift << precisionBits) + 0.5, shift + UNIT_BITS);
    }
}
