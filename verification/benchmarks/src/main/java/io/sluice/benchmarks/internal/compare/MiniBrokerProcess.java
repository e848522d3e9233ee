package io.sluice.benchmarks.internal.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.benchmarks.internal.compare.Entrant.Destination;
import io.sluice.broker.MiniBroker;
import io.sluice.broker.MiniBrokerBuilder;
import io.sluice.realkafka.internal.Jvm;
import io.sluice.realkafka.internal.Topics;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;

/** A mini-broker in a JVM of its own, with real Kafka's heap, so that the two can be measured alike. */
public final class MiniBrokerProcess implements AutoCloseable {
    private final Process process;
    private final String bootstrapServers;
    private final Admin admin;

    MiniBrokerProcess(Destination destination) throws IOException {
        List<String> command = Jvm.command(
                Jvm.currentHome(),
                Stream.of(Jvm.FULL_SPEED, Jvm.LEAN_BROKER).flatMap(List::stream).toList(),
                System.getProperty("java.class.path"),
                MiniBrokerProcess.class.getName(),
                List.of(destination.name()));
        process = new ProcessBuilder(command).redirectError(Redirect.INHERIT).start();
        bootstrapServers = process.inputReader(UTF_8)
                .lines()
                .findFirst()
                .orElseThrow(() -> new IOException("The mini-broker did not start"));
        admin = Admin.create(Map.of("bootstrap.servers", bootstrapServers));
    }

    /** Prints the address, and serves until standard input ends. */
    public static void main(String[] args) throws IOException {
        try (MiniBroker broker = builderFor(Destination.valueOf(args[0])).start()) {
            System.out.println(broker.bootstrapServers());
            System.in.transferTo(OutputStream.nullOutputStream());
        }
    }

    private static MiniBrokerBuilder builderFor(Destination destination) {
        return switch (destination) {
            case SERIAL_OBJECT_STORE -> objectStore();
            case PIPELINING_OBJECT_STORE -> objectStore().pipelinedRequests(64);
            default -> MiniBroker.builder();
        };
    }

    private static MiniBrokerBuilder objectStore() {
        return MiniBroker.builder().nodes(3).produceDelay(Duration.ofMillis(250));
    }

    public String bootstrapServers() {
        return bootstrapServers;
    }

    public Topics topics() {
        return new Topics(admin, bootstrapServers, 1);
    }

    @Override
    public void close() {
        admin.close();
        process.destroy();
    }
}
