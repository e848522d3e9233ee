package io.sluice.producer.simulation;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Spans of simulated time, which may overlap. */
final class Timeline {
    private record Span(long fromNanos, long toNanos) {}

    private final List<Span> spans = new ArrayList<>();
    private long endNanos;

    void add(long fromNanos, long toNanos) {
        spans.add(new Span(fromNanos, toNanos));
        endNanos = Math.max(endNanos, toNanos);
    }

    long endNanos() {
        return endNanos;
    }

    Timeline copy() {
        Timeline copy = new Timeline();
        spans.forEach(span -> copy.add(span.fromNanos(), span.toNanos()));
        return copy;
    }

    /** The longest stretch between two times that no span touches. */
    long longestGapNanos(long fromNanos, long toNanos) {
        spans.sort(Comparator.comparingLong(Span::fromNanos));
        long longestNanos = 0;
        long coveredNanos = fromNanos;
        for (Span span : spans) {
            if (span.fromNanos() >= toNanos) break;
            longestNanos = Math.max(longestNanos, span.fromNanos() - coveredNanos);
            coveredNanos = Math.max(coveredNanos, span.toNanos());
        }
        return Math.max(longestNanos, toNanos - coveredNanos);
    }
}
