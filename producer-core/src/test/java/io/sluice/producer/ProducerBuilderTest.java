package io.sluice.producer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.compression.internal.Codec;
import io.sluice.producer.ProducerBuilder.Acks;
import io.sluice.producer.ProducerBuilder.Compression;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.config.TopicSettings;
import io.sluice.producer.internal.config.TopicSettings.Spooling;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;

class ProducerBuilderTest {
    private final ProducerBuilder builder = new ProducerBuilder("localhost:9092");

    private Settings settings() {
        return Settings.parse(builder.toMap());
    }

    @Test
    void eachMethodSetsItsSetting() {
        builder.clientId("me")
                .acks(Acks.LEADER)
                .idempotence(false)
                .gaplessGuarantee(true)
                .requestTimeout(Duration.ofSeconds(2))
                .retries(3)
                .retryBackoff(Duration.ofMillis(4))
                .maxInFlight(5)
                .transactionalId("tx")
                .transactionTimeout(Duration.ofSeconds(6))
                .bufferMemory(7)
                .maxBlock(Duration.ofMillis(8))
                .maxRequestSize(9)
                .newPartitionDelay(Duration.ofMillis(10));

        assertThat(builder.toMap())
                .isEqualTo(Map.ofEntries(
                        Map.entry(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, "localhost:9092"),
                        Map.entry(ProducerConfig.CLIENT_ID_CONFIG, "me"),
                        Map.entry(ProducerConfig.ACKS_CONFIG, "1"),
                        Map.entry(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, false),
                        Map.entry(ProducerConfig.ENABLE_GAPLESS_GUARANTEE_CONFIG, true),
                        Map.entry(ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG, 2_000L),
                        Map.entry(ProducerConfig.RETRIES_CONFIG, 3),
                        Map.entry(ProducerConfig.RETRY_BACKOFF_MS_CONFIG, 4L),
                        Map.entry(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION, 5),
                        Map.entry(ProducerConfig.TRANSACTIONAL_ID_CONFIG, "tx"),
                        Map.entry(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG, 6_000L),
                        Map.entry(ProducerConfig.BUFFER_MEMORY_CONFIG, 7L),
                        Map.entry(ProducerConfig.MAX_BLOCK_MS_CONFIG, 8L),
                        Map.entry(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, 9),
                        Map.entry(ProducerConfig.NEW_PARTITION_DELAY_MS_CONFIG, 10L)));
    }

    @Test
    void aTopicCanDiffer() {
        builder.batchSize(1)
                .linger(Duration.ofMillis(2))
                .compression(Compression.GZIP, 3)
                .deliveryTimeout(Duration.ofSeconds(40))
                .keyPartitions(5)
                .topic(
                        "eu.audit",
                        topic -> topic.batchSize(6)
                                .linger(Duration.ZERO)
                                .compression(Compression.ZSTD, 8)
                                .deliveryTimeout(Duration.ofSeconds(90))
                                .keyPartitions(10));

        assertThat(settings().forTopic("orders"))
                .isEqualTo(
                        new TopicSettings(1, 2_000_000, false, Codec.GZIP, 3, 40_000_000_000L, 5, Spooling.BY_DEFAULT));
        assertThat(settings().forTopic("eu.audit"))
                .isEqualTo(new TopicSettings(6, 0, false, Codec.ZSTD, 8, 90_000_000_000L, 10, Spooling.BY_DEFAULT));
    }

    @Test
    void durationsRoundUpAndNeverOverflow() {
        builder.linger(Duration.ofNanos(1)).maxBlock(Duration.ofSeconds(Long.MAX_VALUE));

        assertThat(builder.toMap()).containsEntry("linger.ms", 1L).containsEntry("max.block.ms", Long.MAX_VALUE);
        assertThatThrownBy(() -> builder.linger(Duration.ofNanos(-1))).isInstanceOf(ConfigException.class);
    }

    @Test
    void aCodecWithoutLevelsRefusesOne() {
        assertThatThrownBy(() -> builder.compression(Compression.SNAPPY, 3))
                .hasMessageContainingAll("snappy", "no levels");
    }

    @Test
    void addedInterceptorsFollowThoseFromAFile() {
        ProducerInterceptor<String, String> added = record -> record;
        Properties file = new Properties();
        file.setProperty("interceptor.classes", "com.example.First, com.example.Second");

        builder.interceptor(added).setAll(file);

        assertThat(builder.toMap())
                .containsEntry("interceptor.classes", List.of("com.example.First", "com.example.Second", added));
    }
}
