package io.sluice.cli.internal.perf;

import java.util.List;

/**
 * One combination of a sweep, and how it did.
 *
 * @param sizeRatio bytes after compression, per byte before
 */
record SweepResult(
        int number,
        String codec,
        int batchBytes,
        int lingerMillis,
        double recordsPerSecond,
        double mebibytesPerSecond,
        double medianMillis,
        double p99Millis,
        double cpuMicros,
        double sizeRatio) {
    /** Whether no other point is at least as good in both throughput and p99, and better in one. */
    boolean isUnbeatenAmong(List<SweepResult> points) {
        return points.stream()
                .noneMatch(other -> other.recordsPerSecond >= recordsPerSecond
                        && other.p99Millis <= p99Millis
                        && (other.recordsPerSecond > recordsPerSecond || other.p99Millis < p99Millis));
    }
}
