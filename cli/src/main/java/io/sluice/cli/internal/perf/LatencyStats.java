package io.sluice.cli.internal.perf;

import java.util.Locale;
import org.HdrHistogram.Histogram;

/** The acknowledgements of one stretch of time. One thread at a time. */
final class LatencyStats {
    private static final double MEBIBYTE = 1 << 20;
    private static final int SIGNIFICANT_DIGITS = 3;

    private final Histogram latencyNanos = new Histogram(SIGNIFICANT_DIGITS);
    private long bytes;
    private long startNanos;
    private long endNanos;

    void begin(long nowNanos) {
        latencyNanos.reset();
        bytes = 0;
        startNanos = nowNanos;
        endNanos = nowNanos;
    }

    void add(long dueNanos, int recordBytes, long nowNanos) {
        latencyNanos.recordValue(Math.max(0, nowNanos - dueNanos));
        bytes += recordBytes;
        endNanos = nowNanos;
    }

    long records() {
        return latencyNanos.getTotalCount();
    }

    long elapsedNanos() {
        return Math.max(1, endNanos - startNanos);
    }

    double recordsPerSecond() {
        return records() * 1e9 / elapsedNanos();
    }

    double mebibytesPerSecond() {
        return bytes / MEBIBYTE * 1e9 / elapsedNanos();
    }

    double percentileMillis(double percentile) {
        return latencyNanos.getValueAtPercentile(percentile) / 1e6;
    }

    /** In the layout of kafka-producer-perf-test, which scripts parse. */
    String progressLine() {
        return String.format(
                Locale.ROOT,
                "%d records sent, %.1f records/sec (%.2f MB/sec), %.1f ms avg latency, %.1f ms max latency.",
                records(),
                recordsPerSecond(),
                mebibytesPerSecond(),
                latencyNanos.getMean() / 1e6,
                percentileMillis(100));
    }

    /** The final line, also in the layout of kafka-producer-perf-test. */
    String summaryLine(String kind) {
        return String.format(
                Locale.ROOT,
                "%d %s sent, %f records/sec (%.2f MB/sec), %.2f ms avg latency, %.2f ms max latency, %d ms 50th, %d ms 95th, %d ms 99th, %d ms 99.9th.",
                records(),
                kind,
                recordsPerSecond(),
                mebibytesPerSecond(),
                latencyNanos.getMean() / 1e6,
                percentileMillis(100),
                (long) percentileMillis(50),
                (long) percentileMillis(95),
                (long) percentileMillis(99),
                (long) percentileMillis(99.9));
    }
}
