package io.sluice.benchmarks.internal.compare;

import static io.sluice.benchmarks.internal.compare.Target.Bound.AT_MOST;

import io.sluice.benchmarks.internal.load.ClientKind;
import io.sluice.benchmarks.internal.load.Metric;
import io.sluice.benchmarks.internal.load.Workload;
import io.sluice.realkafka.internal.ClassPaths;
import io.sluice.realkafka.internal.Jvm;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** One Flink job, with and without the agent. The job is {@code TimedJob}, among the programs of the framework tests. */
final class FlinkRow {
    private static final int RECORDS = 10_000_000;
    private static final Path APP = ClassPaths.projectRoot().resolve("verification/framework-tests/apps/flink-5");

    private FlinkRow() {}

    /** Flink's own start and work are in both figures, so the target is only that the job is no worse off. */
    static Row row() {
        List<Target> targets = Stream.of(Metric.CPU, Metric.DURATION)
                .map(metric ->
                        Target.ratio(metric, AT_MOST, 1).between(ClientKind.AGENT.title(), ClientKind.APACHE.title()))
                .toList();
        return new Row(
                "flink",
                "a whole Flink job: ten million 100-byte values, at least once",
                Row.Method.NEW_FLINK_JOB_EACH_RUN,
                List.of(Entrant.of(ClientKind.APACHE, Workload.BASE), Entrant.of(ClientKind.AGENT, Workload.BASE)),
                targets);
    }

    /** Builds the job first, which fetches Flink the first time. */
    static List<String> command(ClientKind client, Workload workload) throws IOException {
        Commands.outputOf(List.of(
                "mvn",
                "--batch-mode",
                "--quiet",
                "--file",
                APP.resolve("pom.xml").toString(),
                "compile"));
        String classPath = APP.resolve("target/classes")
                + File.pathSeparator
                + Files.readString(APP.resolve("target/classpath.txt"));
        List<String> options = new ArrayList<>(Commands.WORKER_OPTIONS);
        options.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=error");
        if (client == ClientKind.AGENT) options.add(Commands.AGENT);
        List<String> arguments =
                List.of(workload.bootstrapServers(), workload.topicNames().get(0), String.valueOf(RECORDS));
        return Jvm.command(Jvm.currentHome(), options, classPath, "io.sluice.apps.flink.TimedJob", arguments);
    }
}
