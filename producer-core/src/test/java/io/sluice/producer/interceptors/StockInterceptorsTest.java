package io.sluice.producer.interceptors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.broker.MiniBroker;
import io.sluice.broker.StoredRecord;
import io.sluice.producer.ByteArraySerializer;
import io.sluice.producer.ConfigException;
import io.sluice.producer.Delivery;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.Producer;
import io.sluice.producer.ProducerBuilder;
import io.sluice.producer.ProducerInterceptor;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import io.sluice.producer.StringSerializer;
import io.sluice.producer.interceptors.DeliveryStatsInterceptor.Stats;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StockInterceptorsTest {
    private final MiniBroker broker = MiniBroker.start();

    @BeforeEach
    void createTopic() {
        broker.createTopic("orders", 1);
    }

    @AfterEach
    void stopBroker() {
        broker.close();
    }

    @Test
    void aFilteredRecordFailsWhereItsSenderCanSeeIt() {
        try (var producer = with(new FilterInterceptor<>(record -> record.key() != null))) {
            assertNotWritten(producer.send(new ProducerRecord<>("orders", "anonymous")), Reason.FILTERED);
            producer.send(new ProducerRecord<>("orders", "k", "keyed"));
        }
        assertThat(broker.values("orders")).containsExactly("keyed");
    }

    @Test
    void aTransformChangesOnlyTheValueAndSparesTombstones() {
        var record = new ProducerRecord<>("orders", 0, 1234L, "k", "quiet");
        record.headers().add("h", "kept".getBytes(UTF_8));
        try (var producer = with(new TransformInterceptor<>(value -> value + "!"))) {
            producer.send(record);
            producer.send(new ProducerRecord<>("orders", "k", null));
        }
        assertThat(broker.values("orders")).containsExactly("quiet!", null);
        assertThat(broker.records("orders").get(0))
                .returns("k", StoredRecord::keyText)
                .returns(1234L, StoredRecord::timestamp)
                .returns("kept", stored -> stored.headerText("h"));
    }

    @Test
    void aTransformThatReturnsNullDeletesNothing() {
        try (var producer = with(new TransformInterceptor<>(value -> null))) {
            assertNotWritten(producer.send(new ProducerRecord<>("orders", "k", "v")), Reason.INTERCEPTOR_FAILED);
        }
        assertThat(broker.records("orders")).isEmpty();
    }

    @Test
    void aMasksReplacementIsTakenLiterally() {
        try (var producer = with(new MaskInterceptor<>(Pattern.compile("\\d{4}"), "$0\\"))) {
            producer.send(new ProducerRecord<>("orders", "1234 and 5678"));
        }
        assertThat(broker.values("orders")).containsExactly("$0\\ and $0\\");
    }

    @Test
    void maskAndIdCanBeSetUpFromSettings() {
        try (var producer = builder()
                .set(
                        "interceptor.classes",
                        UniqueIdInterceptor.class.getName() + ", " + MaskInterceptor.class.getName())
                .set(MaskInterceptor.PATTERN_CONFIG, "\\d{4} ")
                .set(UniqueIdInterceptor.HEADER_CONFIG, "event-id ")
                .build(new StringSerializer(), new StringSerializer())) {
            producer.send(new ProducerRecord<>("orders", "pin 1234"));
        }
        assertThat(broker.values("orders")).containsExactly("pin ***");
        assertThat(broker.records("orders").get(0).headerText("event-id")).hasSize(36);
    }

    @Test
    void aMaskNeverLetsThroughWhatItCannotCheck() {
        try (var producer = builder()
                .interceptor(new MaskInterceptor<String>(Pattern.compile("\\d"), "*"))
                .build(new StringSerializer(), new ByteArraySerializer())) {
            assertNotWritten(
                    producer.send(new ProducerRecord<>("orders", new byte[] {'1'})), Reason.INTERCEPTOR_FAILED);
        }
        try (var producer = with(new MaskInterceptor<>())) {
            assertNotWritten(producer.send(new ProducerRecord<>("orders", "1")), Reason.INTERCEPTOR_FAILED);
        }
    }

    @Test
    void badSettingsAreNamed() {
        assertThatThrownBy(() -> new MaskInterceptor<>().configure(Map.of()))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(MaskInterceptor.PATTERN_CONFIG);
        assertThatThrownBy(() -> new MaskInterceptor<>().configure(Map.of(MaskInterceptor.PATTERN_CONFIG, "(")))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("Unclosed group");
        assertThatThrownBy(() -> new UniqueIdInterceptor<>().configure(Map.of(UniqueIdInterceptor.HEADER_CONFIG, " ")))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining(UniqueIdInterceptor.HEADER_CONFIG);
    }

    @Test
    void idsAreDistinctAcrossThreadsAndProducers() {
        try (var one = with(new UniqueIdInterceptor<>());
                var other = with(new UniqueIdInterceptor<>())) {
            IntStream.range(0, 2000)
                    .parallel()
                    .forEach(i -> (i % 2 == 0 ? one : other).send(new ProducerRecord<>("orders", "v")));
        }
        assertThat(ids().stream().map(UUID::fromString))
                .hasSize(2000)
                .doesNotHaveDuplicates()
                .allMatch(id -> id.version() == 4 && id.variant() == 2);
    }

    @Test
    void aRecordKeepsTheIdThatItHas() {
        var resent = new ProducerRecord<String, String>("orders", "v");
        var named = new ProducerRecord<String, String>("orders", "v");
        named.headers().add("record-id", "mine".getBytes(UTF_8));
        try (var producer = with(new UniqueIdInterceptor<>())) {
            List.of(resent, resent, named).forEach(producer::send);
        }
        assertThat(ids()).containsExactly(ids().get(0), ids().get(0), "mine");
        assertThat(broker.records("orders")).allMatch(stored -> stored.headers().size() == 1);
    }

    @Test
    void outcomesAndLatencyAreCountedPerTopic() {
        var stats =
                new DeliveryStatsInterceptor<String, String>(Clock.fixed(Instant.ofEpochMilli(1000), ZoneOffset.UTC));
        try (var producer = with(stats)) {
            producer.send(new ProducerRecord<>("orders", 0, 990L, "k", "v"));
            producer.send(new ProducerRecord<>("orders", 0, 970L, "k", "v"));
            producer.send(new ProducerRecord<>("audit", "x".repeat(2_000_000)));
        }
        assertThat(stats.statsAndReset())
                .isEqualTo(Map.of(
                        "orders", new Stats(2, 0, Duration.ofMillis(20), Duration.ofMillis(30)),
                        "audit", new Stats(0, 1, Duration.ZERO, Duration.ZERO)));
        assertThat(stats.stats()).isEmpty();
    }

    private List<String> ids() {
        return broker.records("orders").stream()
                .map(stored -> stored.headerText("record-id"))
                .toList();
    }

    private Producer<String, String> with(ProducerInterceptor<String, String> interceptor) {
        return builder().interceptor(interceptor).build(new StringSerializer(), new StringSerializer());
    }

    private ProducerBuilder builder() {
        return KafkaProducer.builder(broker.bootstrapServers());
    }

    private static void assertNotWritten(CompletableFuture<?> future, Reason reason) {
        assertThat(catchThrowable(future::join).getCause()).isInstanceOfSatisfying(DeliveryException.class, failure -> {
            assertThat(failure.reason()).isEqualTo(reason);
            assertThat(failure.delivery()).isEqualTo(Delivery.NOT_WRITTEN);
        });
    }
}
