package io.sluice.benchmarks.internal.load;

import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.Jvm;
import io.sluice.realkafka.internal.Topics;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/**
 * A framework in a process of its own, which copies its input to the workload's topic. Each run gives it more input. The
 * CPU is that of the whole process, so it includes the framework's reading.
 */
abstract class PipelineLoad implements Load {
    private static final int RECORDS_PER_SECOND_OF_RUN = 300_000;

    final Workload workload;
    final Payloads payloads;
    final Topics topics;
    final String output;
    final Path folder = SpoolClient.newDirectory();

    private @Nullable Process process;
    private final Path log = folder.resolve("framework.log");
    private boolean hasAgent;
    private long fed;

    PipelineLoad(Workload workload) throws IOException {
        this.workload = workload;
        payloads = new Payloads(workload);
        output = workload.topicNames().get(0);
        String servers = workload.bootstrapServers();
        topics = new Topics(Admin.create(Map.of("bootstrap.servers", servers)), servers, 1);
    }

    /** Adds so many records to the input. */
    abstract void feed(int records) throws IOException;

    /** The framework gets this JVM's options, and with them the agent if this one has it. */
    final void start(String classPath, String mainClass, String... arguments) throws IOException {
        List<String> options =
                new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
        options.add("-Dorg.slf4j.simpleLogger.log.org=error");
        options.add("-Dorg.slf4j.simpleLogger.log.org.apache.kafka.clients.producer.sluice=info");
        hasAgent = options.stream().anyMatch(option -> option.startsWith("-javaagent"));
        Process started = new ProcessBuilder(
                        Jvm.command(Jvm.currentHome(), options, classPath, mainClass, List.of(arguments)))
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(started::destroyForcibly));
        process = started;
    }

    @Override
    public final Sample run(Duration length) throws IOException {
        Process framework = Objects.requireNonNull(process, "the framework has not been started");
        int records = (int) (RECORDS_PER_SECOND_OF_RUN * length.toMillis() / 1_000);
        Duration before = framework.info().totalCpuDuration().orElseThrow();
        feed(records);
        fed += records;
        Await.until("the framework has copied its input", () -> {
            if (!framework.isAlive()) throw new IOException("The framework has ended: " + Files.readString(log));
            return topics.endOffsets(output).values().stream()
                            .mapToLong(Long::longValue)
                            .sum()
                    >= fed;
        });
        Duration cpu = framework.info().totalCpuDuration().orElseThrow().minus(before);
        if (hasAgent != Files.readString(log).contains("Switched ")) {
            throw new IOException("The agent did not switch the producer: " + Files.readString(log));
        }
        return new Sample().with(Metric.RECORDS, records).with(Metric.CPU, (double) cpu.toNanos() / 1e3 / records);
    }
}
