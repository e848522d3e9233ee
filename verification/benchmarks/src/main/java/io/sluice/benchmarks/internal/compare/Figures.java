package io.sluice.benchmarks.internal.compare;

import java.math.BigDecimal;
import java.math.MathContext;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.Collections;
import java.util.List;
import java.util.Locale;

/** One metric of one entrant, run by run. */
record Figures(List<Double> runs) {
    private static final MathContext THREE_DIGITS = new MathContext(3);

    double median() {
        List<Double> sorted = runs.stream().sorted().toList();
        return (sorted.get(sorted.size() / 2) + sorted.get((sorted.size() - 1) / 2)) / 2;
    }

    /** The median, then the lowest and highest run. */
    String withSpread() {
        return "%s (%s–%s)".formatted(format(median()), format(Collections.min(runs)), format(Collections.max(runs)));
    }

    static String format(double value) {
        return new DecimalFormat("#,##0.######", DecimalFormatSymbols.getInstance(Locale.ROOT))
                .format(BigDecimal.valueOf(value).round(THREE_DIGITS));
    }
}
