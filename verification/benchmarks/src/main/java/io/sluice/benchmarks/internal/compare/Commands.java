package io.sluice.benchmarks.internal.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.benchmarks.internal.load.ClientKind;
import io.sluice.benchmarks.internal.load.ColdBroker;
import io.sluice.benchmarks.internal.load.ColdProducer;
import io.sluice.benchmarks.internal.load.EarlyFlood;
import io.sluice.benchmarks.internal.load.Payloads;
import io.sluice.benchmarks.internal.load.TimedCommand;
import io.sluice.benchmarks.internal.load.Worker;
import io.sluice.benchmarks.internal.load.Workload;
import io.sluice.realkafka.internal.ClassPaths;
import io.sluice.realkafka.internal.Jvm;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The command line of each kind of worker. */
final class Commands {
    /** For every client alike. The heap is small enough for each run to pay for some collections. */
    static final List<String> WORKER_OPTIONS = List.of("-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch");

    static final String AGENT = "-javaagent:" + ClassPaths.projectRoot().resolve("agent/target/sluice-agent.jar");

    private static final List<String> SAME_TEMPORARY_FOLDER =
            List.of("-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir"));
    private static final Path TARGET = ClassPaths.projectRoot().resolve("verification/benchmarks/target");
    private static final String LIBRDKAFKA_WORKER =
            TARGET.resolve("librdkafka_worker").toString();

    private final Options options;

    Commands(Options options) {
        this.options = options;
    }

    List<String> worker(ClientKind client, Workload workload) throws IOException {
        if (client == ClientKind.LIBRDKAFKA) {
            Path payloads = TARGET.resolve("payloads.tsv");
            new Payloads(workload).writeTo(payloads);
            return List.of(
                    LIBRDKAFKA_WORKER,
                    workload.bootstrapServers(),
                    workload.topicNames().get(0),
                    payloads.toString());
        }
        Path home = workload.usesVirtualThreads() ? options.java25Home().orElseThrow() : Jvm.currentHome();
        ClientKind chosen = client == ClientKind.AGENT && options.withoutAgent ? ClientKind.ADAPTER : client;
        List<String> jvmOptions = new ArrayList<>(WORKER_OPTIONS);
        if (chosen == ClientKind.AGENT) jvmOptions.add(AGENT);
        return java(home, jvmOptions, Worker.class, arguments(chosen, workload));
    }

    List<String> earlyFlood(ClientKind client, Workload workload) {
        List<String> jvmOptions = new ArrayList<>(List.of("-Xmx1g"));
        jvmOptions.addAll(workload.jvmOptions());
        return java(Jvm.currentHome(), jvmOptions, EarlyFlood.class, arguments(client, workload));
    }

    List<String> coldProducer(ClientKind client, Workload workload) {
        List<String> arguments = List.of(
                client.name(),
                workload.bootstrapServers(),
                workload.topicNames().get(0));
        return java(Jvm.currentHome(), List.of(), ColdProducer.class, arguments);
    }

    List<String> coldBroker(Entrant entrant) {
        String broker =
                entrant.destination() == Entrant.Destination.KAFKA ? ColdBroker.REAL_KAFKA : "" + entrant.nodes();
        return java(Jvm.currentHome(), SAME_TEMPORARY_FOLDER, ColdBroker.class, List.of(broker));
    }

    List<String> timedCommand(ClientKind client, Workload workload) {
        return java(Jvm.currentHome(), SAME_TEMPORARY_FOLDER, TimedCommand.class, arguments(client, workload));
    }

    static boolean hasKcat() {
        try {
            outputOf(List.of("kcat", "-V"));
            return true;
        } catch (IOException e) {
            System.out.println("Leaving out kcat: " + e.getMessage());
            return false;
        }
    }

    /** Builds the C worker. Returns librdkafka's version, or nothing where it or gcc is not installed. */
    static Optional<String> buildLibrdkafkaWorker() {
        String source = ClassPaths.projectRoot()
                .resolve("verification/benchmarks/src/main/c/librdkafka_worker.c")
                .toString();
        try {
            outputOf(List.of("gcc", "-O2", "-o", LIBRDKAFKA_WORKER, source, "-lrdkafka"));
            return Optional.of(outputOf(List.of(LIBRDKAFKA_WORKER)).strip());
        } catch (IOException e) {
            System.out.println("Leaving out librdkafka, which needs gcc and librdkafka-dev: " + e.getMessage());
            return Optional.empty();
        }
    }

    /** Runs a short command to its end. */
    static String outputOf(List<String> command) throws IOException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException(command.get(0) + " failed: " + output);
        }
        return output;
    }

    private static List<String> arguments(ClientKind client, Workload workload) {
        List<String> arguments = new ArrayList<>(List.of(client.name()));
        arguments.addAll(workload.toArguments());
        return arguments;
    }

    private List<String> java(Path home, List<String> ownOptions, Class<?> main, List<String> arguments) {
        List<String> jvmOptions = new ArrayList<>(ownOptions);
        jvmOptions.addAll(options.jvmOptions);
        return Jvm.command(home, jvmOptions, System.getProperty("java.class.path"), main.getName(), arguments);
    }
}
