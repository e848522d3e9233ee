package io.sluice.cli.internal.perf;

import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Draws a sweep: one numbered dot per run, and a key beside the plot. Every text is a number or a codec's name. */
final class Chart {
    private static final int LEFT = 80;
    private static final int TOP = 70;
    private static final int PLOT_WIDTH = 600;
    private static final int PLOT_HEIGHT = 440;
    private static final int BOTTOM = TOP + PLOT_HEIGHT;
    private static final int KEY_LEFT = LEFT + PLOT_WIDTH + 50;
    private static final int KEY_ROWS = 27;
    private static final int KEY_ROW_HEIGHT = 18;
    private static final int KEY_COLUMN_WIDTH = 210;

    /** Between the centres of two dots that just touch, rings included. */
    private static final int DOT_SPACING = 18;

    /** These colours can be distinguished with any kind of colour blindness. */
    private static final Map<String, String> COLOURS =
            Map.of("none", "#555555", "gzip", "#aa4499", "snappy", "#117733", "lz4", "#0072b2", "zstd", "#d55e00");

    private final List<SweepResult> points;
    private final Axis throughput;
    private final Axis latency;
    private final StringBuilder svg = new StringBuilder();

    Chart(List<SweepResult> points) {
        this.points = points;
        throughput = Axis.upTo(
                points.stream().mapToDouble(SweepResult::recordsPerSecond).max().orElseThrow());
        latency = Axis.upTo(
                points.stream().mapToDouble(SweepResult::p99Millis).max().orElseThrow());
    }

    String toSvg() {
        int width = KEY_LEFT + (points.size() + KEY_ROWS - 1) / KEY_ROWS * KEY_COLUMN_WIDTH;
        int height = BOTTOM + 60;
        add(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%1$d' height='%2$d' viewBox='0 0 %1$d %2$d' font-family='sans-serif' font-size='12' fill='#222'>",
                width, height);
        add("<rect width='%d' height='%d' fill='white'/>", width, height);
        add("<text x='%d' y='28' font-size='17' font-weight='bold'>Throughput against p99 latency</text>", LEFT);
        add(
                "<text x='%d' y='48'>Lower and further right is better. Ringed runs are beaten by no other on both. Pins point to true places.</text>",
                LEFT);
        drawAxes();
        drawFrontier();
        drawRuns();
        add("<text x='%d' y='48' font-weight='bold'>codec, batch.size, linger.ms</text>", KEY_LEFT - 8);
        for (SweepResult point : points) {
            int place = point.number() - 1;
            int x = KEY_LEFT + place / KEY_ROWS * KEY_COLUMN_WIDTH;
            int y = TOP + place % KEY_ROWS * KEY_ROW_HEIGHT;
            drawDot(point, x, y);
            add(
                    "<text x='%d' y='%d'>%s, %d, %d</text>",
                    x + 16, y + 4, point.codec(), point.batchBytes(), point.lingerMillis());
        }
        return svg.append("</svg>\n").toString();
    }

    private void drawAxes() {
        for (int tick = 0; tick <= throughput.steps(); tick++) {
            long x = x(tick * throughput.step());
            add("<path d='M%d %dV%d' stroke='%s'/>", x, TOP, BOTTOM, tick == 0 ? "#888" : "#e4e4e4");
            add("<text x='%d' y='%d' text-anchor='middle'>%s</text>", x, BOTTOM + 22, throughput.label(tick));
        }
        for (int tick = 0; tick <= latency.steps(); tick++) {
            long y = y(tick * latency.step());
            add("<path d='M%d %dh%d' stroke='%s'/>", LEFT, y, PLOT_WIDTH, tick == 0 ? "#888" : "#e4e4e4");
            add("<text x='%d' y='%d' text-anchor='end'>%s</text>", LEFT - 10, y + 4, latency.label(tick));
        }
        add("<text x='%d' y='%d' text-anchor='middle'>records per second</text>", LEFT + PLOT_WIDTH / 2, BOTTOM + 46);
        add(
                "<text transform='translate(22 %d) rotate(-90)' text-anchor='middle'>p99 latency, ms</text>",
                TOP + PLOT_HEIGHT / 2);
    }

    private void drawFrontier() {
        String corners = points.stream()
                .filter(point -> point.isUnbeatenAmong(points))
                .sorted(Comparator.comparingDouble(SweepResult::recordsPerSecond))
                .map(point -> x(point.recordsPerSecond()) + "," + y(point.p99Millis()))
                .collect(Collectors.joining(" "));
        add("<polyline points='%s' fill='none' stroke='#222' stroke-dasharray='4 3'/>", corners);
    }

    /** A dot that would cover another is moved, with a line to its true place. Runs that no other beats are placed first. */
    private void drawRuns() {
        Map<SweepResult, Spot> dots = new LinkedHashMap<>();
        List<SweepResult> unbeatenFirst = points.stream()
                .sorted(Comparator.comparing(point -> !point.isUnbeatenAmong(points)))
                .toList();
        for (SweepResult point : unbeatenFirst) {
            Spot exact = new Spot(x(point.recordsPerSecond()), y(point.p99Millis()));
            Spot free = freeSpotNear(exact, dots.values());
            dots.put(point, free);
            if (!free.equals(exact)) {
                add(
                        "<path d='M%d %dL%d %d' stroke='%s' stroke-width='2' stroke-linecap='round'/>",
                        exact.x(), exact.y(), free.x(), free.y(), COLOURS.get(point.codec()));
            }
        }
        dots.forEach((point, spot) -> drawDot(point, spot.x(), spot.y()));
    }

    /**
     * Finds a free place far enough away for the connecting line to be visible. The plot has room for several times the
     * runs that a sweep may have.
     */
    private static Spot freeSpotNear(Spot exact, Collection<Spot> taken) {
        if (exact.isClearOf(taken)) return exact;
        for (int distance = DOT_SPACING * 3 / 2; distance < PLOT_WIDTH; distance += DOT_SPACING / 3) {
            for (int degrees = 0; degrees < 360; degrees += 15) {
                Spot spot = exact.moved(distance, Math.toRadians(degrees));
                if (spot.isInPlot() && spot.isClearOf(taken)) return spot;
            }
        }
        return exact;
    }

    private record Spot(long x, long y) {
        Spot moved(int distance, double radians) {
            return new Spot(x - Math.round(distance * Math.sin(radians)), y - Math.round(distance * Math.cos(radians)));
        }

        boolean isInPlot() {
            return x >= LEFT && x <= LEFT + PLOT_WIDTH && y >= TOP && y <= BOTTOM;
        }

        boolean isClearOf(Collection<Spot> others) {
            return others.stream()
                    .allMatch(other -> Math.hypot((double) x - other.x, (double) y - other.y) >= DOT_SPACING);
        }
    }

    private void drawDot(SweepResult point, long x, long y) {
        boolean unbeaten = point.isUnbeatenAmong(points);
        add(
                "<circle cx='%d' cy='%d' r='8' fill='%s' stroke='%s' stroke-width='%d'/>",
                x, y, COLOURS.get(point.codec()), unbeaten ? "black" : "white", unbeaten ? 2 : 1);
        add("<text x='%d' y='%d' font-size='9' fill='white' text-anchor='middle'>%d</text>", x, y + 3, point.number());
    }

    private long x(double recordsPerSecond) {
        return Math.round(LEFT + throughput.share(recordsPerSecond) * PLOT_WIDTH);
    }

    private long y(double millis) {
        return Math.round(BOTTOM - latency.share(millis) * PLOT_HEIGHT);
    }

    @SuppressWarnings("AnnotateFormatMethod") // the annotation would be a dependency
    private void add(String element, @Nullable Object... values) {
        svg.append(String.format(Locale.ROOT, element, values)).append('\n');
    }
}
