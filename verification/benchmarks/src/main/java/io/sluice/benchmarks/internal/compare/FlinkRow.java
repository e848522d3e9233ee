package io.sluice.benchmarks.internal.compare;

import static io.sluice.benchmarks.internal.compare.Target.Bound.AT_MOST;

import io.sluice.benchmarks.internal.load.ClientKind;
import io.sluice.benchmarks.internal.load.FrameworkApps;
import io.sluice.benchmarks.internal.load.Metric;
import io.sluice.benchmarks.internal.load.Workload;
import io.sluice.realkafka.internal.Jvm;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** One Flink job, with and without the agent. The job is {@code TimedJob}, among the programs of the framework tests. */
final class FlinkRow {
    private static final int RECORDS = 10_000_000;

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

    static List<String> command(ClientKind client, Workload workload) throws IOException {
        String classPath = FrameworkApps.classPathOf("flink-5");
        List<String> options = new ArrayList<>(Commands.WORKER_OPTIONS);
        options.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=error");
        if (client == ClientKind.AGENT) options.add(Commands.AGENT);
        List<String> arguments =
                List.of(workload.bootstrapServers(), workload.topicNames().get(0), String.valueOf(RECORDS));
        return Jvm.command(Jvm.currentHome(), options, classPath, "io.sluice.apps.flink.TimedJob", arguments);
    }
}
