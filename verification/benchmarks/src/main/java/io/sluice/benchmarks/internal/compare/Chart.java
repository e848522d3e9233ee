package io.sluice.benchmarks.internal.compare;

import io.sluice.benchmarks.internal.load.ClientKind;
import io.sluice.benchmarks.internal.load.Metric;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** CPU per record as an SVG bar chart: every client on the base workload, then Sluice's share of Apache's on each. */
final class Chart {
    private static final int WIDTH = 820;
    private static final int BARS_LEFT = 290;
    private static final int LONGEST_BAR = 370;
    private static final int LINE_HEIGHT = 24;
    private static final String OURS = "#0b6fb8";
    private static final String OTHERS = "#9aa3ad";
    private static final String TRACK = "#e4e7eb";

    private final StringBuilder shapes = new StringBuilder();
    private int top = 6;

    private Chart() {}

    static String draw(List<Result> results) {
        Chart chart = new Chart();
        results.stream()
                .filter(result -> result.row().name().equals(Rows.BASE_NAME))
                .forEach(chart::clients);
        chart.workloads(results);
        return chart.toSvg();
    }

    private void clients(Result base) {
        heading("CPU per record on the base workload (less is better)");
        List<String> labels = new ArrayList<>(base.labels());
        labels.sort(Comparator.comparingDouble(label -> -cpu(base, label).orElseThrow()));
        double most = cpu(base, labels.get(0)).orElseThrow();
        for (String label : labels) {
            double micros = cpu(base, label).orElseThrow();
            bar(micros / most, label.startsWith(ClientKind.SLUICE.title()) ? OURS : OTHERS);
            captions(label, micros / most, Figures.format(micros) + " µs");
        }
    }

    private void workloads(List<Result> results) {
        heading("Sluice's CPU per record as a share of kafka-clients'");
        for (Result result : results) {
            Optional<Double> ours = cpu(result, ClientKind.SLUICE.title());
            Optional<Double> theirs = cpu(result, ClientKind.APACHE.title());
            boolean isAboutCpu = result.row().targets().stream().anyMatch(target -> target.metric() == Metric.CPU);
            if (isAboutCpu && ours.isPresent() && theirs.isPresent()) {
                double share = ours.get() / theirs.get();
                bar(1, TRACK);
                bar(Math.min(1, share), OURS);
                captions(
                        result.row().title().replace("`", ""),
                        1,
                        String.format(
                                Locale.ROOT,
                                "%.0f%%: %s of %s µs",
                                100 * share,
                                Figures.format(ours.get()),
                                Figures.format(theirs.get())));
            }
        }
    }

    private void heading(String text) {
        shapes.append(String.format(
                Locale.ROOT,
                "<text x=\"12\" y=\"%d\" font-size=\"15\" font-weight=\"bold\">%s</text>\n",
                top + 26,
                text));
        top += 38;
    }

    private void bar(double length, String colour) {
        shapes.append(String.format(
                Locale.ROOT,
                "<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"17\" fill=\"%s\"/>\n",
                BARS_LEFT,
                top,
                length * LONGEST_BAR,
                colour));
    }

    private void captions(String label, double barLength, String figure) {
        shapes.append(String.format(
                Locale.ROOT,
                "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>\n",
                BARS_LEFT - 8,
                top + 13,
                label));
        shapes.append(String.format(
                Locale.ROOT,
                "<text x=\"%.1f\" y=\"%d\">%s</text>\n",
                BARS_LEFT + barLength * LONGEST_BAR + 6,
                top + 13,
                figure));
        top += LINE_HEIGHT;
    }

    private String toSvg() {
        return String.format(Locale.ROOT, """
                <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" \
                font-family="Helvetica, Arial, sans-serif" font-size="13" fill="#1f2933">
                <rect width="100%%" height="100%%" fill="white"/>
                %3$s</svg>
                """, WIDTH, top + 10, shapes);
    }

    private static Optional<Double> cpu(Result result, String label) {
        return result.figures(label, Metric.CPU).map(Figures::median);
    }
}
