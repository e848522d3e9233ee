package io.sluice.cli.internal.perf;

import io.sluice.cli.internal.common.ClientOptions;
import io.sluice.cli.internal.common.Destination;
import io.sluice.cli.internal.common.Escaped;
import io.sluice.cli.internal.common.ExitCode;
import io.sluice.cli.internal.common.Subcommand;
import io.sluice.cli.internal.common.Terminal;
import io.sluice.cli.internal.common.Units;
import io.sluice.cli.internal.common.UsageException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice perf}. */
@Command(
        description = {
            "Measure throughput, latency and CPU.",
            "Takes the flags of kafka-producer-perf-test, and prints its summary line. With no address it uses an embedded mini-broker."
        },
        abbreviateSynopsis = true,
        sortOptions = false,
        footerHeading = "%nExamples:%n",
        footer = {
            "  sluice perf -b localhost:9092 -t load --num-records 5000000 --record-size 100",
            "  sluice perf -b localhost:9092 -t load --num-records 100000 --throughput 10000 -X linger.ms=0",
            "  sluice perf -b localhost:9092 -t load --payload-file orders.jsonl --sweep"
        })
public final class PerfCommand implements Subcommand {
    private static final List<String> PERCENTILES = List.of("50", "90", "99", "99.9", "99.99");

    private final Terminal terminal;

    @Mixin
    ClientOptions client = new ClientOptions();

    @Mixin
    WorkloadOptions load = new WorkloadOptions();

    @Option(names = "--producer-props", arity = "1..*", paramLabel = "NAME=VALUE", description = "Producer settings.")
    List<String> producerProperties = new ArrayList<>();

    /** Apache's tool takes several settings after one {@code --command-property}. */
    @Parameters(hidden = true)
    List<String> furtherProperties = new ArrayList<>();

    @Option(
            names = "--reporting-interval",
            paramLabel = "MS",
            description = "How often to print progress; 5000 unless set.")
    long reportingMillis = 5000;

    @Option(names = "--print-metrics", description = "Print the producer's metrics at the end.")
    boolean printsMetrics;

    @Mixin
    Sweep sweep = new Sweep();

    public PerfCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public int run() {
        UsageException.require(reportingMillis > 0, "--reporting-interval must be 1 or more");
        Map<String, Object> settings = client.settings(
                Stream.concat(producerProperties.stream(), furtherProperties.stream())
                        .toList(),
                terminal);
        Workload workload = load.toWorkload(settings, terminal);
        boolean embedded = !ClientOptions.hasAddress(settings);
        terminal.interruption()
                .onRaise(() -> terminal.note("Interrupted. Waiting for the records that are on their way."));
        try (Destination unused = Destination.open(settings, Destination.DEFAULT_PARTITIONS, terminal)) {
            if (embedded) terminal.note("The CPU figures include that broker's work.");
            if (sweep.requested) return sweep.run(workload, settings, terminal);
            PerfRun.Result result =
                    new PerfRun(workload, TimeUnit.MILLISECONDS.toNanos(reportingMillis), terminal).run(settings);
            print(result, workload, terminal.out());
            return exitCode(result, terminal);
        }
    }

    /** Also reports a failure. */
    static int exitCode(PerfRun.Result result, Terminal terminal) {
        Exception failure = result.failure();
        if (failure != null) {
            terminal.complain("Stopped: " + Units.count(result.failed(), "record") + " failed. The first: "
                    + failure.getMessage());
            return ExitCode.FAILED;
        }
        return terminal.interruption().isRaised() ? ExitCode.INTERRUPTED : ExitCode.OK;
    }

    private void print(PerfRun.Result result, Workload workload, PrintStream out) {
        LatencyStats steady = result.steady();
        out.println(result.whole().summaryLine("records"));
        if (workload.warmUpRecords() > 0) out.println(steady.summaryLine("steady state records"));
        StringBuilder latency = new StringBuilder(
                workload.isPaced() ? "Latency from the intended send time, ms:" : "Latency from the call of send, ms:");
        for (String percentile : PERCENTILES) {
            latency.append(" p")
                    .append(percentile)
                    .append(' ')
                    .append(Units.decimal(steady.percentileMillis(Double.parseDouble(percentile)), 3))
                    .append(',');
        }
        out.println(latency + " max " + Units.decimal(steady.percentileMillis(100), 3));
        out.println("CPU: " + Units.decimal(result.cpuMicrosPerRecord(), 3) + " us per record, "
                + Units.decimal(result.cpuNanos() / 1e9, 2) + " s in all");
        if (printsMetrics) result.metrics().forEach((name, value) -> out.println(Escaped.of(name) + " : " + value));
    }
}
