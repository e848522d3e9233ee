package io.sluice.benchmarks.internal.compare;

import io.sluice.benchmarks.internal.load.ClientKind;
import io.sluice.benchmarks.internal.load.Metric;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** A limit on the subject's median: on its ratio to the best baseline's, or on the figure itself. */
record Target(Metric metric, String subject, List<String> baselines, boolean isRatio, Bound bound, double limit) {
    enum Bound {
        AT_MOST,
        AT_LEAST
    }

    static Target ratio(Metric metric, Bound bound, double limit) {
        return new Target(metric, ClientKind.SLUICE.title(), List.of(ClientKind.APACHE.title()), true, bound, limit);
    }

    static Target figure(Metric metric, Bound bound, double limit) {
        return new Target(metric, ClientKind.SLUICE.title(), List.of(ClientKind.APACHE.title()), false, bound, limit);
    }

    Target between(String otherSubject, String otherBaseline) {
        return new Target(metric, otherSubject, List.of(otherBaseline), isRatio, bound, limit);
    }

    Target againstTheBestOf(List<String> otherBaselines) {
        return new Target(metric, subject, otherBaselines, isRatio, bound, limit);
    }

    /** The baseline that is hardest to beat in these runs. */
    String baselineIn(Result result) {
        int sign = bound == Bound.AT_MOST ? 1 : -1;
        return Collections.min(
                baselines,
                Comparator.comparingDouble(label -> result.figures(label, metric)
                        .map(figures -> sign * figures.median())
                        .orElse(Double.MAX_VALUE)));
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
