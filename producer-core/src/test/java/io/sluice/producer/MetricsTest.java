package io.sluice.producer;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.Api;
import io.sluice.broker.KafkaError;
import io.sluice.broker.MiniBroker;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Callable;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What happens to records shows in the producer's metrics. */
@Timeout(120)
class MetricsTest {
    private final MiniBroker broker =
            MiniBroker.builder().sasl("PLAIN").user("alice", "secret").start();
    private Producer<String, String> producer;

    @BeforeEach
    void createTopic() {
        broker.createTopic("orders", 1);
    }

    @AfterEach
    void stopAll() {
        producer.close(Duration.ZERO);
        broker.close();
    }

    @Test
    void aBatchsWayIsMeasured() throws Exception {
        start(builder().linger(Duration.ofMinutes(1)).set("compression.type", "gzip"));
        producer.partitionsFor("orders");
        for (int i = 0; i < 100; i++) producer.send(order("x".repeat(100)));
        broker.onNext(Api.PRODUCE).delay(Duration.ofMillis(50));
        producer.flush();

        assertThat(value("record-send-total")).isEqualTo(100);
        assertThat(value("record-ack-total")).isEqualTo(100);
        assertThat(value("batch-send-total")).isEqualTo(1);
        assertThat(value("record-size-max")).isBetween(109.0, 115.0);
        assertThat(value("compression-rate-avg")).isBetween(0.01, 0.3);
        assertThat(value("batch-fill-avg")).isStrictlyBetween(0.0, 1.0);
        assertThat(value("request-latency-max")).isGreaterThanOrEqualTo(50);
        assertThat(value("delivery-latency-max")).isGreaterThanOrEqualTo(value("record-queue-time-max") + 50);
        assertThat(value("outgoing-byte-total")).isGreaterThan(value("byte-total"));
        await(() -> value("buffer-available-bytes") == value("buffer-total-bytes") && value("select-total") > 0);
        for (String name : Set.of(
                "incoming-byte-total",
                "connection-count",
                "successful-authentication-total",
                "metadata-age",
                "flush-time-ns-total",
                "metadata-wait-time-ns-total",
                "io-time-ns-total",
                "io-wait-time-ns-total")) {
            assertThat(value(name)).as(name).isPositive();
        }
    }

    @Test
    void troubleIsCounted() throws Exception {
        broker.configureTopic("orders", "max.message.bytes", "1000");
        start(builder().linger(Duration.ofMinutes(1)));
        broker.onNext(Api.PRODUCE).failWith(KafkaError.NOT_ENOUGH_REPLICAS);
        producer.send(order("retried"));
        producer.flush();
        assertThat(value("record-retry-total")).isEqualTo(1);

        producer.send(order("x".repeat(600)));
        producer.send(order("x".repeat(600)));
        producer.flush();
        assertThat(value("batch-split-total")).isEqualTo(1);

        broker.onNext(Api.PRODUCE).throttle(Duration.ofMillis(20));
        producer.send(order("throttled"));
        producer.send(order("x".repeat(2_000_000)));
        producer.flush();
        assertThat(value("produce-throttle-time-max")).isEqualTo(20);
        assertThat(value("record-error-total")).isEqualTo(1);

        broker.nodes().get(0).stop();
        await(() -> value("connection-count") == 0);
        assertThat(value("connection-close-total")).isEqualTo(value("connection-creation-total"));
    }

    @Test
    void aFullBufferShowsItsWaitersAndRefusals() throws Exception {
        start(builder().bufferMemory(1 << 20));
        var held = broker.onEvery(Api.PRODUCE).hold();
        String large = "x".repeat(100_000);
        Thread sender = new Thread(() -> {
            for (int i = 0; i < 20; i++) producer.send(order(large));
        });
        sender.start();
        await(() -> value("waiting-threads") == 1 && value("requests-in-flight") >= 1);

        assertThat(producer.trySend(order(large + large + large + large + large)))
                .isCompletedExceptionally();
        assertThat(value("buffer-exhausted-total")).isEqualTo(1);
        assertThat(value("buffer-available-bytes")).isLessThan(1 << 19);

        held.clear();
        sender.join();
        assertThat(value("bufferpool-wait-time-ns-total")).isPositive();
    }

    @Test
    void aRefusedLoginIsCounted() throws Exception {
        start(builder().set("sasl.password", "wrong"));
        producer.send(order("v"));
        producer.flush();

        await(() -> value("failed-authentication-total") > 0);
        assertThat(value("successful-authentication-total")).isZero();
    }

    @Test
    void timeInTransactionCallsIsAddedUp() {
        start(builder().transactionalId("till"));
        producer.initTransactions();
        producer.inTransaction(() -> producer.send(order("v")));

        assertThat(value("txn-init-time-ns-total")).isPositive();
        assertThat(value("txn-commit-time-ns-total")).isPositive();
        assertThat(value("txn-abort-time-ns-total")).isZero();
    }

    @Test
    void anIdleTopicsMetricsGoAway() throws Exception {
        start(builder().set("metadata.max.idle.ms", 5000).set("metadata.max.age.ms", 100));
        producer.send(order("v")).join();
        Callable<Boolean> isShown = () -> producer.metrics().keySet().stream()
                .anyMatch(name -> name.tags().containsKey("topic"));

        await(() -> !isShown.call());
        assertThat(value("record-send-total")).isEqualTo(1);

        producer.send(order("v")).join();
        assertThat(isShown.call()).isTrue();
    }

    @Test
    void jmxIsOnUnlessTurnedOffAndEndsWithTheProducer() throws Exception {
        try (var hidden = builder()
                .clientId("hidden")
                .set("metric.reporters", "")
                .build(new StringSerializer(), new StringSerializer())) {
            hidden.send(order("v")).join();
            start(builder().clientId("shown"));

            await(() -> !beansOf("shown").isEmpty());
            assertThat(beansOf("hidden")).isEmpty();
        }
        producer.close();
        assertThat(beansOf("shown")).isEmpty();
    }

    private static Set<ObjectName> beansOf(String clientId) throws Exception {
        return ManagementFactory.getPlatformMBeanServer()
                .queryNames(new ObjectName("sluice.producer:client-id=" + clientId + ",*"), null);
    }

    private ProducerBuilder builder() {
        return KafkaProducer.builder(broker.bootstrapServers())
                .set("security.protocol", "SASL_PLAINTEXT")
                .set("sasl.mechanism", "PLAIN")
                .set("sasl.username", "alice")
                .set("sasl.password", "secret")
                .set("metrics.sample.window.ms", 3_600_000);
    }

    private void start(ProducerBuilder builder) {
        producer = builder.build(new StringSerializer(), new StringSerializer());
    }

    private double value(String name) {
        return producer.metrics().values().stream()
                .filter(metric -> metric.metricName().group().equals("producer-metrics"))
                .filter(metric -> metric.metricName().name().equals(name))
                .map(metric -> (Double) metric.metricValue())
                .findFirst()
                .orElseThrow();
    }

    private static ProducerRecord<String, String> order(String value) {
        return new ProducerRecord<>("orders", value);
    }

    private static void await(Callable<Boolean> condition) throws Exception {
        while (!condition.call()) Thread.sleep(10);
    }
}
