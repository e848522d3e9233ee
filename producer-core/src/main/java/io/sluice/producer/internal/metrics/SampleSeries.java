package io.sluice.producer.internal.metrics;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The samples of one quantity: totals since the start, and a ring with a slot for each period of the window. Periods
 * turn when the series is next touched, so nothing runs in the background. Not thread-safe.
 */
final class SampleSeries {
    private final Window window;
    private final @Nullable Histogram histogram;
    private final long[] counts;
    private final double[] sums;
    private final double[] maxima;
    private int slot;
    private long periodEndNanos;
    private long totalCount;
    private double totalSum;

    SampleSeries(Window window, @Nullable Histogram histogram) {
        this.window = window;
        this.histogram = histogram;
        this.counts = new long[window.periods()];
        this.sums = new double[window.periods()];
        this.maxima = new double[window.periods()];
    }

    void add(double value, long nowNanos) {
        advanceTo(nowNanos);
        totalCount++;
        totalSum += value;
        counts[slot]++;
        sums[slot] += value;
        if (value > maxima[slot]) maxima[slot] = value;
        if (histogram != null) histogram.add(slot, (long) value);
    }

    void advanceTo(long nowNanos) {
        if (nowNanos < periodEndNanos) return;
        long turns = (nowNanos - periodEndNanos) / window.periodNanos() + 1;
        periodEndNanos += turns * window.periodNanos();
        for (long i = Math.min(turns, counts.length); i > 0; i--) {
            slot = (slot + 1) % counts.length;
            counts[slot] = 0;
            sums[slot] = 0;
            maxima[slot] = 0;
            if (histogram != null) histogram.clear(slot);
        }
    }

    double read(Statistic statistic, double windowSeconds) {
        long samples = Arrays.stream(counts).sum();
        double sum = Arrays.stream(sums).sum();
        double max = samples == 0 ? Double.NaN : Arrays.stream(maxima).max().orElseThrow();
        return switch (statistic) {
            case SUM -> totalSum;
            case COUNT -> (double) totalCount;
            case SUM_PER_SECOND -> sum / windowSeconds;
            case COUNT_PER_SECOND -> samples / windowSeconds;
            case AVERAGE -> samples == 0 ? Double.NaN : sum / samples;
            case MAX -> max;
            case P50 -> Math.min(percentile(50, samples), max);
            case P99 -> Math.min(percentile(99, samples), max);
        };
    }

    private double percentile(int percent, long samples) {
        return histogram == null ? Double.NaN : histogram.nanosAtRank((samples * percent + 99) / 100);
    }
}
