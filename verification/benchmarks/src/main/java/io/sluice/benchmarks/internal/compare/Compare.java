package io.sluice.benchmarks.internal.compare;

import io.sluice.benchmarks.internal.compare.Entrant.Destination;
import io.sluice.benchmarks.internal.load.ClientKind;
import io.sluice.realkafka.internal.Release;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.kafka.common.utils.internals.AppInfoParser;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The {@code ./compare} command. */
@Command(
        name = "compare",
        sortOptions = false,
        description = {
            "Measures Sluice beside other producers against real Kafka. Leave the machine idle meanwhile.",
            "Results are saved unless an option filters, alters or shortens the runs."
        })
public final class Compare implements Callable<Integer> {
    @Mixin
    private final Options options = new Options();

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    private Optional<String> librdkafkaVersion = Optional.empty();
    private boolean brokerIsWarm;

    private Compare() {}

    public static void main(String[] args) {
        System.exit(new CommandLine(new Compare())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((failure, command, parsed) -> {
                    if (!(failure instanceof IOException)) {
                        throw failure;
                    }
                    System.err.println(failure.getMessage());
                    return 1;
                })
                .execute(args));
    }

    @Override
    public Integer call() throws IOException {
        if (options.list) {
            Rows.ALL.forEach(row -> System.out.printf("%-24s %s%n", row.name(), row.title()));
            return 0;
        }
        if (options.runs < 1 || options.runMillis < 1) {
            throw usageError("--runs and --run-millis must be at least 1");
        }
        List<Row> rows = options.rowNames.isEmpty()
                ? Rows.ALL
                : options.rowNames.stream().map(this::row).toList();
        if (options.page != null) {
            Page.read(options.page, Rows.SECTIONS); // A mistake shall show now, not after the runs.
        }
        boolean allRan = options.reportOnly || measure(rows);
        if (options.reportOnly || options.isFullMethod()) {
            writeReport();
        }
        return allRan ? 0 : 1;
    }

    /** A row that fails costs only itself. */
    private boolean measure(List<Row> rows) throws IOException {
        librdkafkaVersion = Commands.buildLibrdkafkaWorker();
        List<Result> results = new ArrayList<>();
        List<String> failed = new ArrayList<>();
        try (Brokers brokers = new Brokers()) {
            for (Row row : rows) {
                System.out.printf("%n%s: %s%n", row.name(), row.title());
                try {
                    measure(row, brokers).ifPresent(results::add);
                } catch (IOException | IllegalStateException e) {
                    System.err.println("The row failed: " + e);
                    failed.add(row.name());
                }
            }
        }
        System.out.printf("%n%s", Tables.targets(results));
        failed.forEach(name -> System.err.println("Failed: " + name));
        return failed.isEmpty();
    }

    private Optional<Result> measure(Row row, Brokers brokers) throws IOException {
        List<Entrant> entrants = row.entrants().stream().filter(this::takesPart).toList();
        if (entrants.isEmpty()) {
            System.out.println("Skipped: none of its clients was chosen.");
            return Optional.empty();
        }
        if (entrants.get(0).workload().usesVirtualThreads()
                && options.java25Home().isEmpty()) {
            System.out.println("Skipped: name a JDK 25 with --java25-home or JAVA25_HOME.");
            return Optional.empty();
        }
        brokers.prepareFor(row);
        boolean isNear = entrants.stream()
                .anyMatch(entrant -> entrant.destination() == Destination.KAFKA
                        || entrant.destination() == Destination.KAFKA_OVER_TLS);
        if (!brokerIsWarm && isNear && row.method().needsWarmBroker() && options.mostWarmUps > 1) {
            warmUpBroker(brokers);
        }
        try (Race race = new Race(row, options)) {
            for (Entrant entrant : entrants) {
                race.enter(entrant, brokers);
            }
            Result result = race.run(conditions());
            System.out.print(Tables.details(result));
            if (options.isFullMethod()) {
                result.save(options.results);
            }
            return Optional.of(result);
        }
    }

    /** While its JIT is busy the broker takes both cores, and would hold back the clients of the first rows. */
    private void warmUpBroker(Brokers brokers) throws IOException {
        System.out.println("Warming up the broker first.");
        try (Race race = new Race(Rows.BROKER_WARM_UP, new Options())) {
            for (Entrant entrant : Rows.BROKER_WARM_UP.entrants()) {
                race.enter(entrant, brokers);
            }
            race.run("");
        }
        brokerIsWarm = true;
    }

    private boolean takesPart(Entrant entrant) {
        return (options.clients.isEmpty() || options.clients.contains(entrant.client()))
                && (entrant.client() != ClientKind.LIBRDKAFKA || librdkafkaVersion.isPresent())
                && (entrant.client() != ClientKind.KCAT || Commands.hasKcat());
    }

    private String conditions() throws IOException {
        return "%d runs of about %d ms; %d cores, %s %s; JDK %s with %s; Kafka %s on the same machine, its logs on %s; kafka-clients %s%s"
                .formatted(
                        options.runs,
                        options.runMillis,
                        Runtime.getRuntime().availableProcessors(),
                        System.getProperty("os.name"),
                        System.getProperty("os.arch"),
                        System.getProperty("java.version"),
                        String.join(" ", Commands.WORKER_OPTIONS),
                        Release.V4_4.number(),
                        Files.getFileStore(Path.of(System.getProperty("java.io.tmpdir")))
                                .type(),
                        AppInfoParser.getVersion(),
                        librdkafkaVersion
                                .map(version -> "; librdkafka " + version)
                                .orElse(""));
    }

    private void writeReport() throws IOException {
        List<Result> saved = new ArrayList<>();
        for (Row row : Rows.ALL) {
            Result.load(row, options.results).ifPresent(saved::add);
        }
        if (saved.isEmpty()) {
            System.out.println("There are no results in " + options.results + " to report.");
            return;
        }
        Files.writeString(options.results.resolve("README.md"), Tables.report(saved));
        drawCharts(saved, options.results);
        if (options.page != null) {
            Page page = Page.read(options.page, Rows.SECTIONS);
            for (Section section : Rows.SECTIONS) {
                List<Result> its = section.among(saved);
                // A table is replaced whole or not at all, so that running a few rows drops no others from the page.
                if (its.size() == section.rows().size()) page.fill(section, Tables.summary(its));
            }
            drawCharts(saved, options.page.toAbsolutePath().resolveSibling(""));
        }
        System.out.printf(
                "%nWrote README.md and the charts in %s, from %d of %d rows.%n",
                options.results, saved.size(), Rows.ALL.size());
    }

    private static void drawCharts(List<Result> results, Path folder) throws IOException {
        Files.writeString(folder.resolve("performance.svg"), CpuChart.draw(results));
        Optional<String> latency = LatencyChart.draw(results);
        if (latency.isPresent()) Files.writeString(folder.resolve("latency.svg"), latency.get());
    }

    private Row row(String name) {
        return Rows.named(name).orElseThrow(() -> usageError("There is no row '" + name + "'; --list shows them"));
    }

    private ParameterException usageError(String message) {
        return new ParameterException(new CommandLine(new Compare()), message);
    }
}
