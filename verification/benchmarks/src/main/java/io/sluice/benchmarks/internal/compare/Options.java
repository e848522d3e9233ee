package io.sluice.benchmarks.internal.compare;

import io.sluice.benchmarks.internal.load.ClientKind;
import io.sluice.realkafka.internal.ClassPaths;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line of {@link Compare}. */
final class Options {
    private static final int FULL_RUNS = 5;
    private static final int FULL_RUN_MILLIS = 1_000;
    private static final int FULL_WARM_UPS = 30;

    @Parameters(paramLabel = "ROW", description = "The rows to run; all by default.")
    List<String> rowNames = new ArrayList<>();

    @Option(names = "--list", description = "List the rows.")
    boolean list;

    @Option(names = "--report", description = "Only write the report and chart from the saved results.")
    boolean reportOnly;

    @Option(
            names = "--results",
            paramLabel = "DIR",
            description =
                    "Holds a file per row, README.md and the charts; by default under the module's target folder.")
    Path results = ClassPaths.projectRoot().resolve("verification/benchmarks/target/comparison");

    @Option(
            names = "--page",
            paramLabel = "FILE",
            description = "Also put the tables into this page, each between its marks, and the charts beside it.")
    @Nullable
    Path page;

    @Option(names = "--client", split = ",", description = "Run only these: ${COMPLETION-CANDIDATES}.")
    List<ClientKind> clients = new ArrayList<>();

    @Option(
            names = "--jvm-option",
            paramLabel = "OPTION",
            description = "For each client's JVM, such as a profiler's -agentpath.")
    List<String> jvmOptions = new ArrayList<>();

    @Option(names = "--set", paramLabel = "NAME=VALUE", description = "A setting for Sluice alone.")
    Map<String, String> sluiceSettings = new LinkedHashMap<>();

    @Option(
            names = "--without-agent",
            description = "Use the adapter where a row has the agent, so that a profile shows the build's own classes.")
    boolean withoutAgent;

    @Option(names = "--runs", paramLabel = "N", description = "Measured runs per client (${DEFAULT-VALUE}).")
    int runs = FULL_RUNS;

    @Option(names = "--run-millis", paramLabel = "N", description = "The length of a run (${DEFAULT-VALUE}).")
    int runMillis = FULL_RUN_MILLIS;

    @Option(
            names = "--warm-ups",
            paramLabel = "N",
            description = "The most runs to wait for the JIT to finish (${DEFAULT-VALUE}).")
    int mostWarmUps = FULL_WARM_UPS;

    @Option(
            names = "--java25-home",
            paramLabel = "DIR",
            defaultValue = "${env:JAVA25_HOME}",
            description = "The JDK for virtual threads; JAVA25_HOME by default.")
    @Nullable
    Path java25Home;

    Optional<Path> java25Home() {
        return Optional.ofNullable(java25Home);
    }

    /** Only results taken by the full method are saved, so that an experiment cannot end up in the report. */
    boolean isFullMethod() {
        return clients.isEmpty()
                && !withoutAgent
                && jvmOptions.isEmpty()
                && sluiceSettings.isEmpty()
                && runs >= FULL_RUNS
                && runMillis >= FULL_RUN_MILLIS
                && mostWarmUps >= FULL_WARM_UPS;
    }
}
