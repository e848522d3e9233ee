package io.sluice.benchmarks.internal.compare;

import io.sluice.benchmarks.internal.load.ClientKind;
import io.sluice.benchmarks.internal.load.Metric;

/** A limit on the subject's median: on its ratio to the baseline's, or on the figure itself. */
record Target(Metric metric, String subject, String baseline, boolean isRatio, Bound bound, double limit) {
    enum Bound {
        AT_MOST,
        AT_LEAST
    }

    static Target ratio(Metric metric, Bound bound, double limit) {
        return new Target(metric, ClientKind.SLUICE.title(), ClientKind.APACHE.title(), true, bound, limit);
    }

    static Target figure(Metric metric, Bound bound, double limit) {
        return new Target(metric, ClientKind.SLUICE.title(), ClientKind.APACHE.title(), false, bound, limit);
    }

    Target between(String otherSubject, String otherBaseline) {
        return new Target(metric, otherSubject, otherBaseline, isRatio, bound, limit);
    }

    boolean isMet(double subjectMedian, double baselineMedian) {
        double value = isRatio ? subjectMedian / baselineMedian : subjectMedian;
        return switch (bound) {
            case AT_MOST -> value <= limit;
            case AT_LEAST -> value >= limit;
        };
    }

    String describe() {
        return (bound == Bound.AT_MOST ? "≤ " : "≥ ") + Figures.format(limit) + (isRatio ? "×" : " " + metric.unit());
    }
}
