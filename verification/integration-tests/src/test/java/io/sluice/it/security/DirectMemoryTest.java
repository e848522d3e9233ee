package io.sluice.it.security;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.MiniBroker;
import io.sluice.broker.MiniBrokerBuilder;
import io.sluice.producer.ByteArraySerializer;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordMetadata;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Buildpacks give a JVM 10 MiB of direct memory, however many connections it has. */
class DirectMemoryTest {
    private static final int PRODUCERS = 20;
    private static final int BROKERS = 6;
    private static final int RECORDS = 3000;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void twentyProducersOnSixBrokersShareAFewBuffers(boolean tls, @TempDir Path folder) throws Exception {
        Credential authority = Credential.authority("authority");
        MiniBrokerBuilder builder = MiniBroker.builder().nodes(BROKERS).advertisedHost("localhost");
        if (tls) builder.tls(authority.issue("localhost").context(authority));
        try (MiniBroker broker = builder.start()) {
            broker.createTopic("orders", BROKERS, 1, Map.of());
            Path out = folder.resolve("out");
            Process child = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-XX:MaxDirectMemorySize=10m",
                            "-XX:ActiveProcessorCount=2",
                            "-Dorg.slf4j.simpleLogger.defaultLogLevel=off",
                            "-cp",
                            System.getProperty("java.class.path"),
                            Program.class.getName(),
                            broker.bootstrapServers(),
                            tls ? authority.certificatePem() : "")
                    .redirectErrorStream(true)
                    .redirectOutput(out.toFile())
                    .start();
            try {
                assertThat(child.waitFor(2, TimeUnit.MINUTES) && child.exitValue() == 0)
                        .as(Files.readString(out))
                        .isTrue();
            } finally {
                child.destroyForcibly();
            }

            List<String> lines = Files.readAllLines(out);
            long directBytes = Long.parseLong(lines.get(lines.size() - 1));
            System.out.println("Direct memory" + (tls ? " under TLS: " : ": ") + directBytes + " B");
            // Four shared buffers, a small one for each Sender that found those in use, and what the JDK takes for
            // itself.
            assertThat(directBytes).isLessThan((4 * 132 + PRODUCERS * 16 + 64) * 1024);
            assertThat(broker.records("orders")).hasSize(PRODUCERS * RECORDS);
        }
    }

    /** Leaves every producer open, with the codecs in turn, and prints the direct memory that is then in use. */
    static final class Program {
        private static final List<String> CODECS =
                List.of("none", "zstd", "none", "lz4", "none", "snappy", "zstd", "gzip");

        private Program() {}

        public static void main(String[] args) {
            byte[] value = new byte[1000];
            new Random(1).nextBytes(value);
            List<CompletableFuture<RecordMetadata>> futures = new ArrayList<>();
            for (int i = 0; i < PRODUCERS; i++) {
                Map<String, Object> settings = new HashMap<>(
                        Map.of("bootstrap.servers", args[0], "compression.type", CODECS.get(i % CODECS.size())));
                if (!args[1].isEmpty()) {
                    settings.putAll(Map.of("security.protocol", "SSL", "ssl.truststore.certificates", args[1]));
                }
                var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
                for (int record = 0; record < RECORDS; record++) {
                    futures.add(producer.send(new ProducerRecord<>("orders", record % BROKERS, null, value)));
                }
            }
            futures.forEach(CompletableFuture::join);
            System.out.println(ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                    .filter(pool -> pool.getName().equals("direct"))
                    .mapToLong(BufferPoolMXBean::getTotalCapacity)
                    .sum());
        }
    }
}
