package io.sluice.producer.internal.metrics;

import org.jspecify.annotations.Nullable;

/**
 * The samples of one quantity: totals since the start, and a window made of the current 30-second period and the one
 * before it. Periods turn when the series is next touched, so nothing runs in the background. Not thread-safe.
 */
final class Series {
    static final long PERIOD_NANOS = 30_000_000_000L;

    private final @Nullable Histogram histogram;
    private long periodEndNanos;
    private long totalCount;
    private double totalSum;
    private long count;
    private double sum;
    private double max;
    private long previousCount;
    private double previousSum;
    private double previousMax;

    Series(@Nullable Histogram histogram) {
        this.histogram = histogram;
    }

    static long windowStartNanos(long nowNanos) {
        return (nowNanos / PERIOD_NANOS - 1) * PERIOD_NANOS;
    }

    void add(double value, long nowNanos) {
        advanceTo(nowNanos);
        totalCount++;
        totalSum += value;
        count++;
        sum += value;
        if (value > max) max = value;
        if (histogram != null) histogram.add((long) value);
    }

    void advanceTo(long nowNanos) {
        if (nowNanos < periodEndNanos) return;
        if (nowNanos - periodEndNanos >= PERIOD_NANOS) beginPeriod(); // a whole period went by unseen
        beginPeriod();
        periodEndNanos = (nowNanos / PERIOD_NANOS + 1) * PERIOD_NANOS;
    }

    private void beginPeriod() {
        previousCount = count;
        previousSum = sum;
        previousMax = max;
        count = 0;
        sum = 0;
        max = 0;
        if (histogram != null) histogram.beginPeriod();
    }

    double read(Statistic statistic, double windowSeconds) {
        long samples = count + previousCount;
        return switch (statistic) {
            case SUM -> totalSum;
            case COUNT -> (double) totalCount;
            case SUM_PER_SECOND -> (sum + previousSum) / windowSeconds;
            case COUNT_PER_SECOND -> samples / windowSeconds;
            case AVERAGE -> samples == 0 ? Double.NaN : (sum + previousSum) / samples;
            case MAX -> samples == 0 ? Double.NaN : Math.max(max, previousMax);
            case P50 -> percentile(50, samples);
            case P99 -> percentile(99, samples);
        };
    }

    private double percentile(int percent, long samples) {
        if (histogram == null || samples == 0) return Double.NaN;
        long rank = (samples * percent + 99) / 100;
        return Math.min(histogram.nanosAtRank(rank), Math.max(max, previousMax));
    }
}
