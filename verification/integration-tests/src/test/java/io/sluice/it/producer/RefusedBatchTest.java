package io.sluice.it.producer;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.producer.Delivery;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import io.sluice.realkafka.internal.RealKafka;
import io.sluice.realkafka.internal.Topics;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real Kafka refuses a whole batch for its size or for one record. Only the records at fault may fail. */
class RefusedBatchTest {
    private final RealKafka kafka = RealKafka.shared();
    private final Topics topics = kafka.topics();

    @ParameterizedTest
    @ValueSource(strings = {"none", "lz4"})
    void batchesOverTheTopicsLimitAreSplit(String codec) {
        Ledger ledger = new Ledger(topics.fresh("split", 2, Map.of("max.message.bytes", "2000")), 4);
        Map<String, Object> settings = Map.of("compression.type", codec, "batch.size", 200_000, "linger.ms", 100);

        Traffic.burst(Producers.open(kafka.bootstrapServers(), settings), ledger, 2_000);

        assertThat(ledger.failures()).isEmpty();
        assertThat(ledger.audit(topics)).isEmpty();
    }

    @Test
    void recordOverTheTopicsLimitFailsAlone() {
        String topic = topics.fresh("too-large", 1, Map.of("max.message.bytes", "2000"));

        DeliveryException failure = sendAmongGoodRecords(kafka, new ProducerRecord<>(topic, "k", "x".repeat(3_000)));

        assertThat(failure.reason()).isEqualTo(Reason.TOO_LARGE);
    }

    @Test
    void nullKeyOnACompactedTopicFailsAlone() {
        String topic = topics.fresh("compacted", 1, Map.of("cleanup.policy", "compact"));

        DeliveryException failure = sendAmongGoodRecords(kafka, new ProducerRecord<>(topic, null, "keyless"));

        assertThat(failure.reason()).isEqualTo(Reason.INVALID_RECORD);
        assertThat(failure).hasMessageContaining("Compacted topic");
    }

    @Test
    void timestampFarAheadFailsAlone() {
        String topic = topics.fresh("timestamps", 1);
        long tomorrow = System.currentTimeMillis() + Duration.ofDays(1).toMillis();

        DeliveryException failure = sendAmongGoodRecords(kafka, new ProducerRecord<>(topic, 0, tomorrow, "k", "early"));

        assertThat(failure.reason()).isEqualTo(Reason.INVALID_RECORD);
    }

    @Test
    void internalTopicIsRefusedByName() {
        try (var producer = Producers.open(kafka.bootstrapServers(), Map.of())) {
            DeliveryException failure =
                    Producers.failureOf(producer.send(new ProducerRecord<>("__consumer_offsets", "v")));

            assertThat(failure.reason()).isEqualTo(Reason.INVALID_TOPIC);
            assertThat(failure.delivery()).isEqualTo(Delivery.NOT_WRITTEN);
        }
    }

    /** Sends the bad record in one batch with good ones, checks that those and a later one arrive, and returns its failure. */
    static DeliveryException sendAmongGoodRecords(RealKafka kafka, ProducerRecord<String, String> bad) {
        String topic = bad.topic();
        try (var producer =
                Producers.open(kafka.bootstrapServers(), Map.of("linger.ms", 60_000, "batch.size", 100_000))) {
            var before = producer.send(new ProducerRecord<>(topic, "a", "before"));
            var refused = producer.send(bad);
            var after = producer.send(new ProducerRecord<>(topic, "b", "after"));
            producer.flush();
            var later = producer.send(new ProducerRecord<>(topic, "c", "later"));
            producer.flush();

            assertThat(List.of(before, after, later))
                    .extracting(sent -> sent.join().offset())
                    .containsExactly(0L, 1L, 2L);
            assertThat(Producers.values(kafka.topics().read(topic))).containsExactly("before", "after", "later");
            DeliveryException failure = Producers.failureOf(refused);
            assertThat(failure.delivery()).isEqualTo(Delivery.NOT_WRITTEN);
            return failure;
        }
    }
}
