package io.sluice.benchmarks.internal.compare;

import io.sluice.benchmarks.internal.compare.Entrant.Destination;
import io.sluice.benchmarks.internal.load.Workload;
import io.sluice.realkafka.internal.ClassPaths;
import io.sluice.realkafka.internal.Jvm;
import io.sluice.realkafka.internal.Ports;
import io.sluice.realkafka.internal.RealKafka;
import io.sluice.realkafka.internal.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The brokers that all rows share, each started when it is first needed. */
final class Brokers implements AutoCloseable {
    /** Runs write gigabytes, so each partition keeps little more than its newest segment. */
    static final Map<String, String> SHORT_RETENTION =
            Map.of("retention.bytes", "1048576", "segment.bytes", "33554432");

    private static final String TLS_LISTENER = "TLS";

    private final Path keyStore = ClassPaths.projectRoot().resolve("verification/benchmarks/target/comparison.p12");
    private final String keyStorePassword = UUID.randomUUID().toString();
    private @Nullable RealKafka kafka;
    private @Nullable MiniBrokerProcess miniBroker;

    /** The workload with the settings that lead its client to the destination. */
    Workload address(Workload workload, Destination destination) throws IOException {
        return switch (destination) {
            case KAFKA -> workload.setting("bootstrap.servers", kafka().bootstrapServers());
            case KAFKA_OVER_TLS ->
                workload.settings(Map.of(
                        "bootstrap.servers",
                        kafka().bootstrapServers(TLS_LISTENER),
                        "security.protocol",
                        "SSL",
                        "ssl.truststore.location",
                        keyStore.toString(),
                        "ssl.truststore.password",
                        keyStorePassword));
            case MINI_BROKER ->
                workload.setting("bootstrap.servers", miniBroker().bootstrapServers());
            case OWN_MINI_BROKER -> workload;
        };
    }

    Topics topics(Destination destination) throws IOException {
        return switch (destination) {
            case KAFKA, KAFKA_OVER_TLS -> kafka().topics();
            case MINI_BROKER -> miniBroker().topics();
            case OWN_MINI_BROKER -> throw new IllegalArgumentException("That broker is in the worker");
        };
    }

    @Override
    public void close() {
        if (kafka != null) {
            kafka.close();
        }
        if (miniBroker != null) {
            miniBroker.close();
        }
    }

    private RealKafka kafka() throws IOException {
        if (kafka == null) {
            createKeyStore();
            kafka = RealKafka.builder()
                    .fullSpeed()
                    .jvmOption(Jvm.LEAN_BROKER.toArray(String[]::new))
                    .listener(TLS_LISTENER, "SSL")
                    .property("ssl.keystore.location", keyStore.toString())
                    .property("ssl.keystore.password", keyStorePassword)
                    .property("auto.create.topics.enable", "false")
                    .property("log.initial.task.delay.ms", "0")
                    .property("log.retention.check.interval.ms", "500")
                    .property("log.segment.delete.delay.ms", "100")
                    .property("log.index.size.max.bytes", "262144")
                    .start();
        }
        return kafka;
    }

    private MiniBrokerProcess miniBroker() throws IOException {
        if (miniBroker == null) {
            miniBroker = new MiniBrokerProcess();
        }
        return miniBroker;
    }

    private void createKeyStore() throws IOException {
        Files.deleteIfExists(keyStore);
        Commands.outputOf(List.of(
                Jvm.currentHome().resolve("bin/keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=broker",
                "-ext",
                "san=ip:" + Ports.HOST,
                "-keystore",
                keyStore.toString(),
                "-storepass",
                keyStorePassword));
    }
}
