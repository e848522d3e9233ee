package io.sluice.it.producer;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.producer.Delivery;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import io.sluice.realkafka.internal.RealKafka;
import io.sluice.realkafka.internal.Release;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** A broker half way through an upgrade from 2.0 is too old for some settings. The failure names both. */
@EnabledIfSystemProperty(named = "sluice.old.brokers", matches = "true")
class TooOldBrokerTest {
    private static RealKafka kafka;

    @BeforeAll
    static void startBroker() {
        kafka = RealKafka.builder()
                .release(Release.V2_8)
                .property("inter.broker.protocol.version", "2.0")
                .property("log.message.format.version", "2.0")
                .start();
    }

    @AfterAll
    static void stopBroker() {
        kafka.close();
    }

    @Test
    void tooOldForZstd() {
        DeliveryException failure = refusal(kafka.topics().fresh("zstd", 1), Map.of("compression.type", "zstd"));

        assertThat(failure).hasMessageContainingAll("compression.type", "zstd", kafka.bootstrapServers());
    }

    @Test
    void topicFormatTooOldForIdempotence() {
        String topic = kafka.topics().fresh("old-format", 1, Map.of("message.format.version", "0.10.2"));

        assertThat(refusal(topic, Map.of()))
                .hasMessageContainingAll("enable.idempotence", "message.format.version", kafka.bootstrapServers());
    }

    private static DeliveryException refusal(String topic, Map<String, ?> settings) {
        try (var producer = Producers.open(kafka.bootstrapServers(), settings)) {
            DeliveryException failure =
                    Producers.failureOf(producer.send(new ProducerRecord<>(topic, "a".repeat(1_000))));
            assertThat(failure.reason()).isEqualTo(Reason.UNSUPPORTED);
            assertThat(failure.delivery()).isEqualTo(Delivery.NOT_WRITTEN);
            return failure;
        }
    }
}
