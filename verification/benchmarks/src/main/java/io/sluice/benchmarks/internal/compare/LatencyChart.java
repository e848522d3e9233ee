package io.sluice.benchmarks.internal.compare;

import io.sluice.benchmarks.internal.load.ClientKind;
import io.sluice.benchmarks.internal.load.Metric;
import java.util.List;
import java.util.Optional;

/** Latency against rate on the zoned cluster, for both clients, as an SVG chart. The rates are on a logarithmic axis. */
final class LatencyChart {
    private static final int LEFT = 90;
    private static final int RIGHT = 640;
    private static final int TOP = 70;
    private static final int BOTTOM = 330;
    private static final int GRID_LINES = 5;
    private static final List<Integer> RATES = ClusterRows.CHARTED_RATES;
    private static final List<Series> SERIES = List.of(
            new Series(ClientKind.APACHE, "kafka-clients", Metric.P99),
            new Series(ClientKind.APACHE, "kafka-clients", Metric.P50),
            new Series(ClientKind.AGENT, "Sluice", Metric.P99),
            new Series(ClientKind.AGENT, "Sluice", Metric.P50));

    private record Series(ClientKind client, String name, Metric percentile) {
        String colour() {
            return client.isSluice() ? Svg.OURS : Svg.OTHERS;
        }

        boolean isTail() {
            return percentile == Metric.P99;
        }
    }

    private final Svg svg = new Svg();
    private final List<Result> results;
    private final double topMillis;

    private LatencyChart(List<Result> results) {
        this.results = results;
        double longest = SERIES.stream()
                .flatMap(series -> RATES.stream().flatMap(rate -> millis(series, rate).stream()))
                .reduce(1.0, Math::max);
        double roundStep = Math.pow(10, Math.floor(Math.log10(longest / GRID_LINES)));
        topMillis = Math.ceil(longest / GRID_LINES / roundStep) * roundStep * GRID_LINES;
    }

    /** Empty unless every rate has been measured. */
    static Optional<String> draw(List<Result> results) {
        LatencyChart chart = new LatencyChart(results);
        if (RATES.stream().anyMatch(rate -> chart.millis(SERIES.get(0), rate).isEmpty())) return Optional.empty();
        chart.axes();
        SERIES.forEach(chart::plot);
        return Optional.of(chart.svg.toDocument(BOTTOM + 56));
    }

    private void axes() {
        svg.heading(30, "From send to acknowledgement: three brokers 5 ms apart, acks=all, default settings");
        for (int line = 0; line <= GRID_LINES; line++) {
            double millis = topMillis * line / GRID_LINES;
            svg.rectangle(LEFT, y(millis), RIGHT - LEFT, 1, Svg.TRACK);
            svg.text(LEFT - 24, y(millis) + 4, "end", Figures.format(millis) + " ms");
        }
        RATES.forEach(rate -> svg.text(x(rate), BOTTOM + 20, "middle", Figures.format(rate)));
        svg.text((LEFT + RIGHT) / 2.0, BOTTOM + 42, "middle", "records per second");
    }

    private void plot(Series series) {
        for (int point = 0; point < RATES.size(); point++) {
            int rate = RATES.get(point);
            double millis = millis(series, rate).orElseThrow();
            svg.rectangle(x(rate) - 3, y(millis) - 3, 6, 6, series.colour());
            if (point == 0) continue;
            int before = RATES.get(point - 1);
            double millisBefore = millis(series, before).orElseThrow();
            svg.line(x(before), y(millisBefore), x(rate), y(millis), series.colour(), series.isTail());
        }
        int legendY = TOP + 24 * SERIES.indexOf(series);
        svg.line(RIGHT + 20, legendY, RIGHT + 48, legendY, series.colour(), series.isTail());
        svg.text(RIGHT + 56, legendY + 4, "start", series.name() + (series.isTail() ? ", p99" : ", p50"));
    }

    private Optional<Double> millis(Series series, int rate) {
        return results.stream()
                .filter(result -> result.row().name().equals(ClusterRows.zonesAt(rate)))
                .findFirst()
                .flatMap(result -> result.figures(series.client().title(), series.percentile()))
                .map(Figures::median);
    }

    private static double x(int rate) {
        double lowest = RATES.get(0);
        return LEFT + (RIGHT - LEFT) * Math.log(rate / lowest) / Math.log(RATES.get(RATES.size() - 1) / lowest);
    }

    private double y(double millis) {
        return BOTTOM - (BOTTOM - TOP) * millis / topMillis;
    }
}
