package io.sluice.producer.internal.metrics;

import java.util.Arrays;

/**
 * Counts durations of the current and the previous period in buckets that widen with the value, so that the relative
 * error is bounded. HdrHistogram would take tens of kilobytes for each of thousands of topics.
 */
final class Histogram {
    /** Buckets are at least 2^13 ns (8 µs) wide. */
    private static final int UNIT_BITS = 13;

    /** Durations above 2^40 ns (18 minutes) share the last bucket. */
    private static final int RANGE_BITS = 40 - UNIT_BITS;

    private final int precisionBits;
    private int[] current;
    private int[] previous;

    /** Each doubling of the value is divided into 2^precisionBits buckets. */
    Histogram(int precisionBits) {
        this.precisionBits = precisionBits;
        int buckets = (RANGE_BITS - precisionBits + 1) << precisionBits;
        current = new int[buckets];
        previous = new int[buckets];
    }

    void add(long nanos) {
        long units = Math.min(Math.max(nanos, 0) >> UNIT_BITS, (1L << RANGE_BITS) - 1);
        int shift = Math.max(0, 63 - Long.numberOfLeadingZeros(units) - precisionBits);
        current[(shift << precisionBits) + (int) (units >> shift)]++;
    }

    void beginPeriod() {
        int[] oldest = previous;
        previous = current;
        current = oldest;
        Arrays.fill(current, 0);
    }

    /** The middle of the bucket that holds the sample of this rank, counting from 1. */
    double nanosAtRank(long rank) {
        int bucket = 0;
        for (long seen = 0; bucket < current.length - 1; bucket++) {
            seen += (long) current[bucket] + previous[bucket];
            if (seen >= rank) break;
        }
        int shift = Math.max(0, (bucket >> precisionBits) - 1);
        return Math.scalb(bucket - (shift << precisionBits) + 0.5, shift + UNIT_BITS);
    }
}
