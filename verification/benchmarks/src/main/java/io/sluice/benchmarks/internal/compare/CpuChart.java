package io.sluice.benchmarks.internal.compare;

import io.sluice.benchmarks.internal.load.ClientKind;
import io.sluice.benchmarks.internal.load.Metric;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** CPU per record as an SVG bar chart: every client on the base workload, then Sluice's share of Apache's on each. */
final class CpuChart {
    private static final int BARS_LEFT = 290;
    private static final int LONGEST_BAR = 370;
    private static final int LINE_HEIGHT = 24;

    private final Svg svg = new Svg();
    private int top = 6;

    private CpuChart() {}

    static String draw(List<Result> results) {
        CpuChart chart = new CpuChart();
        results.stream()
                .filter(result -> result.row().name().equals(Rows.BASE_NAME))
                .forEach(chart::clients);
        chart.workloads(results);
        return chart.svg.toDocument(chart.top + 10);
    }

    private void clients(Result base) {
        heading("CPU per record on the base workload (less is better)");
        List<String> labels = new ArrayList<>(base.labels());
        labels.sort(Comparator.comparingDouble(label -> -cpu(base, label).orElseThrow()));
        double most = cpu(base, labels.get(0)).orElseThrow();
        for (String label : labels) {
            double micros = cpu(base, label).orElseThrow();
            bar(micros / most, label.startsWith(ClientKind.SLUICE.title()) ? Svg.OURS : Svg.OTHERS);
            captions(label, micros / most, Figures.format(micros) + " µs");
        }
    }

    private void workloads(List<Result> results) {
        heading("Sluice's CPU per record as a share of kafka-clients'");
        for (Result result : results) {
            Optional<Double> ours =
                    cpu(result, ClientKind.SLUICE.title()).or(() -> cpu(result, ClientKind.AGENT.title()));
            Optional<Double> theirs = cpu(result, ClientKind.APACHE.title());
            boolean isAboutCpu = result.row().targets().stream().anyMatch(target -> target.metric() == Metric.CPU);
            if (isAboutCpu && ours.isPresent() && theirs.isPresent()) {
                double share = ours.get() / theirs.get();
                bar(1, Svg.TRACK);
                bar(Math.min(1, share), Svg.OURS);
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
        svg.heading(top + 26, text);
        top += 38;
    }

    private void bar(double length, String colour) {
        svg.rectangle(BARS_LEFT, top, length * LONGEST_BAR, 17, colour);
    }

    private void captions(String label, double barLength, String figure) {
        svg.text(BARS_LEFT - 8, top + 13, "end", label);
        svg.text(BARS_LEFT + barLength * LONGEST_BAR + 6, top + 13, "start", figure);
        top += LINE_HEIGHT;
    }

    private static Optional<Double> cpu(Result result, String label) {
        return result.figures(label, Metric.CPU).map(Figures::median);
    }
}
