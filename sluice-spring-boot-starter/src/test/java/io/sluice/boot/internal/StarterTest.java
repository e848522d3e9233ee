package io.sluice.boot.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.broker.Api;
import io.sluice.broker.MiniBroker;
import io.sluice.kafka.SluiceProducerFactory;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringBootVersion;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.transaction.KafkaTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** A Boot application that names nothing of Sluice's, with the starter on its class path. */
class StarterTest extends BootApplication {
    private static final String HEALTH = "sluiceHealthIndicator";
    private static final String REQUIRE_CLUSTER = "management.health.sluice.require-cluster=true";

    @Test
    void thisRunHasTheBootThatTheBuildIntended() {
        assertThat(SpringBootVersion.getVersion()).isEqualTo(System.getProperty("expected.boot"));
    }

    @Test
    void bootsPropertiesCustomizersAndMetersAreKept() {
        AtomicInteger customized = new AtomicInteger();
        start(
                Map.of("named", Boot.CURRENT.customizer(factory -> {
                    customized.incrementAndGet();
                    factory.updateConfigs(Map.of("client.id", "till"));
                })),
                "spring.kafka.producer.compression-type=gzip");

        template().send("orders", "z".repeat(500)).join();

        assertThat(writer()).isEqualTo("sluice");
        assertThat(broker.records("orders").get(0).compression()).isEqualTo("gzip");
        assertThat(customized).hasValue(1);
        assertThat(context.getBean(MeterRegistry.class)
                        .get("kafka.producer.record.send.total")
                        .tags("client.id", "till-1", "kafka.version", "sluice")
                        .functionCounter()
                        .count())
                .isEqualTo(1);
    }

    @Test
    void connectionDetailsWinOverProperties() {
        try (MiniBroker other = MiniBroker.start()) {
            start(Map.of("details", Boot.CURRENT.connectionDetails(other.bootstrapServers())));

            template().send("orders", "v").join();

            assertThat(writer()).isEqualTo("sluice");
            assertThat(other.values("orders")).containsExactly("v");
            assertThat(broker.topics()).isEmpty();
        }
    }

    @Test
    void anSslBundleIsUsed(@TempDir Path directory) throws Exception {
        Path store = directory.resolve("broker.p12");
        broker.close();
        broker = MiniBroker.builder().tls(selfSigned(store)).start();
        start(
                Map.of(),
                "spring.ssl.bundle.jks.shop.truststore.location=" + store.toUri(),
                "spring.ssl.bundle.jks.shop.truststore.password=password",
                "spring.kafka.ssl.bundle=shop",
                "spring.kafka.security.protocol=SSL");

        template().send("orders", "v").join();

        assertThat(writer()).isEqualTo("sluice");
        assertThat(broker.values("orders")).containsExactly("v");
    }

    @Test
    void bootsTransactionManagerCommitsAndRollsBack() {
        start(Map.of(), REQUIRE_CLUSTER, "spring.kafka.producer.transaction-id-prefix=till-");
        assertThat(Boot.CURRENT.health(context).getKey()).isEqualTo("UP");
        var transactions = new TransactionTemplate(context.getBean(KafkaTransactionManager.class));

        transactions.executeWithoutResult(status -> {
            template().send("orders", "cancelled").join();
            status.setRollbackOnly();
        });
        transactions.executeWithoutResult(status -> {
            template().send("orders", "paid");
            assertThat(writer()).isEqualTo("sluice");
        });

        assertThat(broker.values("orders")).containsExactly("cancelled", "paid");
        assertThat(broker.committedValues("orders")).containsExactly("paid");
    }

    @Test
    void anOutageShowsInTheDetailsAndLeavesTheHealthUp() throws Exception {
        broker.node(0).stop();
        start(Map.of(), "management.health.sluice.timeout=100ms");

        await(() -> Boot.CURRENT.health(context).getValue().toString().contains("No broker answered within 100 ms"));

        assertThat(Boot.CURRENT.health(context).getKey()).isEqualTo("UP");
    }

    @Test
    void healthFollowsTheClusterIfAskedTo() {
        start(Map.of(), REQUIRE_CLUSTER, "management.health.sluice.timeout=2s");
        var up = Map.entry("UP", Map.of("kafkaProducerFactory", Map.of("brokers", 1)));
        template().send("orders", "v").join();
        assertThat(Boot.CURRENT.health(context)).isEqualTo(up);

        var silence = broker.onEvery(Api.METADATA).hold();
        var down = Boot.CURRENT.health(context);
        assertThat(down.getKey()).isEqualTo("DOWN");
        assertThat(down.getValue().toString()).contains("No broker answered within 2000 ms");

        silence.clear();
        assertThat(Boot.CURRENT.health(context)).isEqualTo(up);
    }

    @Test
    void aSettingThatSluiceRefusesShowsInTheHealth() {
        start(Map.of(), REQUIRE_CLUSTER, "spring.kafka.producer.acks=most");

        var health = Boot.CURRENT.health(context);

        assertThat(health.getKey()).isEqualTo("DOWN");
        assertThat(health.getValue().toString()).contains("acks");
    }

    @Test
    void theIndicatorCanBeTurnedOffAndNeedsATimeoutAboveZero() {
        assertThatThrownBy(() -> start(Map.of(), "management.health.sluice.timeout=0"))
                .hasMessageContaining("give a time above zero");

        start(Map.of(), "management.health.sluice.enabled=false");

        assertThat(context.getBean(ProducerFactory.class)).isInstanceOf(SluiceProducerFactory.class);
        assertThat(context.containsBean(HEALTH)).isFalse();
    }

    @Test
    void sluiceEnabledFalseLeavesApachesProducer() {
        start(Map.of(), "sluice.enabled=false");

        assertThat(writer()).matches("\\d\\..*");
        assertThat(context.containsBean(HEALTH)).isFalse();
    }

    @Test
    void anApplicationsOwnFactoryIsLeftAloneEvenUnderBootsName() {
        Map<String, Object> settings = Map.of("bootstrap.servers", broker.bootstrapServers());
        var own = new DefaultKafkaProducerFactory<>(settings, new StringSerializer(), new StringSerializer());

        start(Map.of("kafkaProducerFactory", own));

        assertThat(context.getBeansOfType(ProducerFactory.class).values()).containsExactly(own);
        assertThat(context.containsBean(HEALTH)).isFalse();
    }

    @Test
    void anApplicationWithoutBootsKafkaSupportStillStarts() {
        start(Map.of(), "spring.autoconfigure.exclude=" + Boot.CURRENT.kafkaAutoConfiguration());

        assertThat(context.getBeansOfType(ProducerFactory.class)).isEmpty();
    }

    /** The version that the template's producer reports: "sluice", or that of kafka-clients. */
    private String writer() {
        return template().metrics().values().stream()
                .filter(metric -> metric.metricName().name().equals("version"))
                .map(metric -> (String) metric.metricValue())
                .findAny()
                .orElseThrow();
    }

    private static SSLContext selfSigned(Path store) throws Exception {
        List<String> keytool = new ArrayList<>();
        keytool.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
        keytool.addAll(List.of("-genkeypair -keyalg EC -dname CN=broker -ext san=ip:127.0.0.1".split(" ")));
        keytool.addAll(List.of("-storepass", "password", "-keystore", store.toString()));
        assertThat(new ProcessBuilder(keytool).start().waitFor()).isZero();

        char[] password = "password".toCharArray();
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(KeyStore.getInstance(store.toFile(), password), password);
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), null, null);
        return tls;
    }
}
