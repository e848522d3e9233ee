package io.sluice.benchmarks.internal.load;

import io.sluice.realkafka.internal.ClassPaths;
import io.sluice.realkafka.internal.KafkaTools;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Times a command-line producer from its start to its exit, with a file of lines as its input and {@code acks=all}. */
public final class TimedCommand {
    private static final String LAUNCHER =
            ClassPaths.projectRoot().resolve("sluice").toString();

    private TimedCommand() {}

    /** Takes a {@link ClientKind} and then a {@link Workload}. */
    public static void main(String[] args) throws IOException, InterruptedException {
        ClientKind kind = ClientKind.valueOf(args[0]);
        Workload workload = Workload.parse(List.of(args).subList(1, args.length));
        Path input = Files.createTempFile("lines", ".txt");
        try {
            writeLines(workload, input);
            if (kind == ClientKind.SLUICE) {
                run(new ProcessBuilder(LAUNCHER, "--version")); // so that a build is not timed
            }
            ProcessBuilder command = command(kind, workload).redirectInput(input.toFile());
            long startNanos = System.nanoTime();
            run(command);
            double seconds = (System.nanoTime() - startNanos) / 1e9;
            System.out.println(
                    new Sample().with(Metric.RECORDS, workload.lines()).with(Metric.DURATION, seconds));
        } finally {
            Files.delete(input);
        }
    }

    private static ProcessBuilder command(ClientKind kind, Workload workload) {
        String servers = workload.bootstrapServers();
        String topic = workload.topicNames().get(0);
        return switch (kind) {
            case SLUICE -> {
                var sluice = new ProcessBuilder(LAUNCHER, "produce", "--bootstrap-server", servers, "--topic", topic);
                sluice.environment().put("JAVA_OPTS", "-Xmx128m");
                yield sluice;
            }
            case CONSOLE_PRODUCER ->
                KafkaTools.command(
                        KafkaTools.SCRIPT_OPTIONS, "ConsoleProducer", "--bootstrap-server", servers, "--topic", topic);
            case KCAT -> new ProcessBuilder("kcat", "-P", "-b", servers, "-t", topic, "-X", "acks=all");
            default -> throw new IllegalArgumentException(kind + " is no command");
        };
    }

    private static void writeLines(Workload workload, Path file) throws IOException {
        Payloads payloads = new Payloads(workload);
        int lines = workload.lines();
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file), 1 << 20)) {
            for (int line = 0; line < lines; line++) {
                out.write(payloads.value(line));
                out.write('\n');
            }
        }
    }

    private static void run(ProcessBuilder command) throws IOException, InterruptedException {
        int status = command.redirectOutput(Redirect.DISCARD)
                .redirectError(Redirect.INHERIT)
                .start()
                .waitFor();
        if (status != 0) {
            throw new IOException(command.command().get(0) + " ended with status " + status);
        }
    }
}
