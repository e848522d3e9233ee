package io.sluice.cli.internal.perf;

import io.sluice.cli.internal.common.ClientOptions;
import io.sluice.cli.internal.common.Escaped;
import io.sluice.cli.internal.common.ExitCode;
import io.sluice.cli.internal.common.Table;
import io.sluice.cli.internal.common.Terminal;
import io.sluice.cli.internal.common.Units;
import io.sluice.cli.internal.common.UsageException;
import io.sluice.producer.internal.config.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import picocli.CommandLine.Option;

/** The options and the course of {@code --sweep}. */
final class Sweep {
    private static final int MAX_COMBINATIONS = 200;

    @Option(
            names = "--sweep",
            description = "Run once for each combination of the three lists below; print a table and draw a chart.")
    boolean requested;

    @Option(
            names = "--sweep-codecs",
            split = ",",
            paramLabel = "CODEC",
            defaultValue = "none,lz4,zstd",
            description = "Default: ${DEFAULT-VALUE}.")
    List<String> codecs = new ArrayList<>();

    @Option(
            names = "--sweep-batch-sizes",
            split = ",",
            paramLabel = "BYTES",
            defaultValue = "16384,65536,262144",
            description = "Default: ${DEFAULT-VALUE}.")
    List<Integer> batchSizes = new ArrayList<>();

    @Option(
            names = "--sweep-lingers",
            split = ",",
            paramLabel = "MS",
            defaultValue = "0,5,20",
            description = "Default: ${DEFAULT-VALUE}.")
    List<Integer> lingers = new ArrayList<>();

    @Option(names = "--svg", paramLabel = "FILE", description = "Where the chart goes; sluice-sweep.svg unless set.")
    Path chart = Path.of("sluice-sweep.svg");

    private record Combination(String codec, int batchBytes, int lingerMillis) {
        Map<String, Object> over(Map<String, Object> settings) {
            Map<String, Object> combined = new LinkedHashMap<>(settings);
            ClientOptions.set(combined, "compression.type", codec);
            ClientOptions.set(combined, "batch.size", batchBytes);
            ClientOptions.set(combined, "linger.ms", lingerMillis);
            return combined;
        }
    }

    int run(Workload workload, Map<String, Object> settings, Terminal terminal) {
        List<Combination> combinations = combinations(settings);
        List<SweepResult> points = new ArrayList<>();
        Set<String> warmCodecs = new HashSet<>();
        int exitCode = ExitCode.OK;
        for (Combination combination : combinations) {
            if (terminal.columns() > 0) {
                terminal.showStatus("Run " + (points.size() + 1) + " of " + combinations.size());
            }
            // Otherwise a codec's first combination would pay for loading and compiling it.
            if (warmCodecs.add(combination.codec())) {
                new PerfRun(workload, Long.MAX_VALUE, terminal).run(combination.over(settings));
            }
            PerfRun.Result result = new PerfRun(workload, Long.MAX_VALUE, terminal).run(combination.over(settings));
            exitCode = PerfCommand.exitCode(result, terminal);
            if (exitCode != ExitCode.OK) break;
            points.add(point(points.size() + 1, combination, result));
        }
        terminal.clearStatus();
        if (!points.isEmpty()) report(points, terminal);
        return exitCode;
    }

    private List<Combination> combinations(Map<String, Object> settings) {
        long count = (long) codecs.size() * batchSizes.size() * lingers.size();
        UsageException.require(
                count <= MAX_COMBINATIONS,
                "A sweep may have " + MAX_COMBINATIONS + " combinations, and this has " + count);
        Path folder = chart.toAbsolutePath().getParent();
        UsageException.require(
                folder != null && Files.isWritable(folder) && !Files.isDirectory(chart), "--svg cannot write " + chart);
        List<Combination> combinations = new ArrayList<>();
        for (String codec : codecs) {
            for (int batchBytes : batchSizes) {
                for (int lingerMillis : lingers) {
                    combinations.add(new Combination(codec.strip().toLowerCase(Locale.ROOT), batchBytes, lingerMillis));
                }
            }
        }
        // A wrong value is refused now, not after the runs before it.
        for (Combination combination : combinations) Settings.parse(combination.over(settings));
        return combinations;
    }

    private static SweepResult point(int number, Combination combination, PerfRun.Result result) {
        double sizeRatio = result.metrics().entrySet().stream()
                .filter(metric -> metric.getKey().startsWith("producer-metrics:compression-rate-avg:"))
                .mapToDouble(metric -> ((Number) metric.getValue()).doubleValue())
                .findAny()
                .orElseThrow();
        LatencyStats steady = result.steady();
        return new SweepResult(
                number,
                combination.codec(),
                combination.batchBytes(),
                combination.lingerMillis(),
                steady.recordsPerSecond(),
                steady.mebibytesPerSecond(),
                steady.percentileMillis(50),
                steady.percentileMillis(99),
                result.cpuMicrosPerRecord(),
                sizeRatio);
    }

    private void report(List<SweepResult> points, Terminal terminal) {
        Table table = new Table(
                "#",
                "codec",
                "batch.size",
                "linger.ms",
                "records/s",
                "MB/s",
                "p50 ms",
                "p99 ms",
                "CPU us/record",
                "size",
                "");
        for (SweepResult point : points) {
            table.add(
                    Integer.toString(point.number()),
                    point.codec(),
                    Integer.toString(point.batchBytes()),
                    Integer.toString(point.lingerMillis()),
                    Units.grouped(Math.round(point.recordsPerSecond())),
                    Units.decimal(point.mebibytesPerSecond(), 1),
                    Units.decimal(point.medianMillis(), 2),
                    Units.decimal(point.p99Millis(), 2),
                    Units.decimal(point.cpuMicros(), 2),
                    Math.round(point.sizeRatio() * 100) + "%",
                    point.isUnbeatenAmong(points) ? "*" : "");
        }
        table.print(terminal.out());
        terminal.out().println("* No other run has both more throughput and a lower p99.");
        try {
            Files.writeString(chart, new Chart(points).toSvg());
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot write " + chart + ": " + e, e);
        }
        terminal.out().println("Chart: " + Escaped.of(chart.toString()));
    }
}
