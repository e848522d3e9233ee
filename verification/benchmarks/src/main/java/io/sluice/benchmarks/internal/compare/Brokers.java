package io.sluice.benchmarks.internal.compare;

import io.sluice.benchmarks.internal.compare.Entrant.Destination;
import io.sluice.benchmarks.internal.load.FrozenFollowerLoad;
import io.sluice.benchmarks.internal.load.Workload;
import io.sluice.realkafka.internal.ClassPaths;
import io.sluice.realkafka.internal.ClusterPlan;
import io.sluice.realkafka.internal.DelayingProxy;
import io.sluice.realkafka.internal.Jvm;
import io.sluice.realkafka.internal.Ports;
import io.sluice.realkafka.internal.RealKafka;
import io.sluice.realkafka.internal.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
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
    private @Nullable DelayingProxy longLink;
    private @Nullable ReplicatedCluster replicated;
    private final Map<Destination, MiniBrokerProcess> miniBrokers = new EnumMap<>(Destination.class);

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
            case FAR -> workload.setting("bootstrap.servers", longLink().bootstrapServers());
            case ZONES, SLOW -> {
                RealKafka cluster = replicated(destination);
                yield workload.setting("bootstrap.servers", cluster.bootstrapServers())
                        .followerPid(cluster.pid(FrozenFollowerLoad.FROZEN_NODE));
            }
            case MINI_BROKER, SERIAL_OBJECT_STORE, PIPELINING_OBJECT_STORE ->
                workload.setting("bootstrap.servers", miniBroker(destination).bootstrapServers());
            case OWN_MINI_BROKER -> workload;
        };
    }

    Topics topics(Destination destination) throws IOException {
        return switch (destination) {
            case KAFKA, KAFKA_OVER_TLS, FAR -> kafka().topics();
            case ZONES, SLOW -> replicated(destination).topics();
            case MINI_BROKER, SERIAL_OBJECT_STORE, PIPELINING_OBJECT_STORE ->
                miniBroker(destination).topics();
            case OWN_MINI_BROKER -> throw new IllegalArgumentException("That broker is in the worker");
        };
    }

    /** Stops the three nodes unless the next row needs them, since even idle they take CPU from the clients. */
    void prepareFor(Row row) {
        boolean needed = row.entrants().stream()
                .anyMatch(entrant ->
                        entrant.destination() == Destination.ZONES || entrant.destination() == Destination.SLOW);
        if (!needed && replicated != null) {
            replicated.close();
            replicated = null;
        }
    }

    @Override
    public void close() {
        if (longLink != null) longLink.close();
        if (kafka != null) kafka.close();
        if (replicated != null) replicated.close();
        miniBrokers.values().forEach(MiniBrokerProcess::close);
    }

    private RealKafka kafka() throws IOException {
        if (kafka == null) {
            createKeyStore();
            kafka = plan().jvmOption(Jvm.LEAN_BROKER.toArray(String[]::new))
                    .listener(TLS_LISTENER, "SSL")
                    .property("ssl.keystore.location", keyStore.toString())
                    .property("ssl.keystore.password", keyStorePassword)
                    .start();
        }
        return kafka;
    }

    private DelayingProxy longLink() throws IOException {
        if (longLink == null) {
            longLink = kafka().openDelayingProxy();
            longLink.setRoundTrip(Duration.ofMillis(60));
        }
        return longLink;
    }

    private RealKafka replicated(Destination destination) {
        if (replicated == null) replicated = new ReplicatedCluster(plan());
        return replicated.apart(Duration.ofMillis(destination == Destination.SLOW ? 50 : 5));
    }

    private static ClusterPlan plan() {
        return RealKafka.builder()
                .fullSpeed()
                .property("auto.create.topics.enable", "false")
                .property("log.initial.task.delay.ms", "0")
                .property("log.retention.check.interval.ms", "500")
                .property("log.segment.delete.delay.ms", "100")
                .property("log.index.size.max.bytes", "262144");
    }

    private MiniBrokerProcess miniBroker(Destination destination) throws IOException {
        MiniBrokerProcess process = miniBrokers.get(destination);
        if (process == null) {
            process = new MiniBrokerProcess(destination);
            miniBrokers.put(destination, process);
        }
        return process;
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
