package io.sluice.it.producer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.producer.ConsumerGroupMetadata;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.OffsetAndMetadata;
import io.sluice.producer.Producer;
import io.sluice.producer.ProducerFencedException;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Reason;
import io.sluice.producer.TopicPartition;
import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.FaultyProxy;
import io.sluice.realkafka.internal.FaultyProxy.Fault;
import io.sluice.realkafka.internal.RealKafka;
import io.sluice.realkafka.internal.Release;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The same stories on each release of Kafka. The old ones run under Maven's {@code old-brokers} profile. */
@ParameterizedClass
@MethodSource("releases")
class BrokerReleasesTest {
    private static RealKafka kafka;

    @Parameter
    Release release;

    static Stream<Release> releases() {
        return Boolean.getBoolean("sluice.old.brokers") ? Stream.of(Release.values()) : Stream.of(Release.V4_4);
    }

    @BeforeParameterizedClassInvocation
    static void startBroker(Release release) {
        kafka = release == Release.V4_4
                ? RealKafka.shared()
                : RealKafka.builder().release(release).start();
    }

    @AfterParameterizedClassInvocation
    static void stopBroker(Release release) {
        if (release != Release.V4_4) {
            kafka.close();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "gzip", "snappy", "lz4", "zstd"})
    void everyCodecIsAccepted(String codec) {
        Ledger ledger = new Ledger(kafka.topics().fresh("codec", 2), 2);

        Traffic.burst(Producers.open(kafka.bootstrapServers(), Map.of("compression.type", codec)), ledger, 1_500);

        assertThat(ledger.failures()).isEmpty();
        assertThat(ledger.audit(kafka.topics())).isEmpty();
    }

    @Test
    void retriesLeaveOneCopyAtTheReportedOffset() {
        Ledger ledger = new Ledger(kafka.topics().fresh("retries", 2), 2);
        Fault[] script = {Fault.LOSE_RESPONSE, Fault.CUT_REQUEST, Fault.DELIVER_AFTER_CUT, Fault.LOSE_RESPONSE};
        AtomicInteger requests = new AtomicInteger();

        try (FaultyProxy proxy = kafka.openProxy()) {
            proxy.inject(() -> {
                int request = requests.getAndIncrement();
                return request % 8 == 0 && request / 8 < script.length ? script[request / 8] : Fault.NONE;
            });
            Traffic.burst(Producers.open(proxy.bootstrapServers(), Map.of("batch.size", 1_024)), ledger, 1_000);

            assertThat(proxy.timesCaused(Fault.LOSE_RESPONSE)).isEqualTo(2);
        }
        assertThat(ledger.failures()).isEmpty();
        assertThat(ledger.audit(kafka.topics())).isEmpty();
    }

    /** It starts a second cluster, so it runs only with the old brokers. */
    @Test
    @EnabledIfSystemProperty(named = "sluice.old.brokers", matches = "true")
    void noRecordGoesToAnotherClusterAtTheAdvertisedAddress() {
        String topic = kafka.topics().fresh("strayed", 1);
        List<String> values =
                IntStream.range(0, 1000).mapToObj(Integer::toString).toList();
        try (RealKafka foreign = RealKafka.builder().release(release).start();
                FaultyProxy proxy = kafka.openProxy();
                var producer = Producers.open(proxy.directAddress(), Map.of())) {
            foreign.topics().create(List.of(topic), 1, Map.of());
            values.subList(0, 200).forEach(value -> producer.send(new ProducerRecord<>(topic, value)));
            producer.flush();

            proxy.divertTo(foreign);
            values.subList(200, 1000).forEach(value -> producer.send(new ProducerRecord<>(topic, value)));
            Await.until(
                    "the other cluster has been refused",
                    () -> producer.partitionStatus().stream()
                            .anyMatch(status -> status.lastError().orElse("").contains("The wrong broker answers")));
            Await.pause(Duration.ofSeconds(2));
            proxy.endDiversion();
            producer.flush();

            assertThat(foreign.topics().read(topic)).isEmpty();
        }
        assertThat(Producers.values(kafka.topics().read(topic))).isEqualTo(values);
    }

    /** Brokers up to 2.3 call the whole batch corrupt and do not say which record is at fault. */
    @Test
    void badRecordFailsAlone() {
        String topic = kafka.topics().fresh("compacted", 1, Map.of("cleanup.policy", "compact"));

        DeliveryException failure =
                RefusedBatchTest.sendAmongGoodRecords(kafka, new ProducerRecord<>(topic, null, "keyless"));

        assertThat(failure.reason()).isEqualTo(Reason.INVALID_RECORD);
    }

    /** Brokers up to 2.4 forget a producer along with its last record. */
    @Test
    void sendingGoesOnAfterRetentionEmptiesThePartition() {
        String topic = kafka.topics().fresh("emptied", 1);

        try (var producer = Producers.open(kafka.bootstrapServers(), Map.of())) {
            producer.send(new ProducerRecord<>(topic, "old")).join();
            var partition = new org.apache.kafka.common.TopicPartition(topic, 0);
            Await.result(kafka.admin()
                    .deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(1)))
                    .all());

            assertThat(producer.send(new ProducerRecord<>(topic, "new")).join().offset())
                    .isEqualTo(1);
        }
        assertThat(Producers.values(kafka.topics().read(topic))).containsExactly("new");
    }

    @Test
    void onlyCommittedRecordsAndOffsetsAreSeen() {
        String topic = kafka.topics().fresh("transactions", 1);
        TopicPartition input = new TopicPartition(topic, 0);
        ConsumerGroupMetadata group = new ConsumerGroupMetadata(topic);

        try (var producer = transactional(topic)) {
            producer.inTransaction(() -> {
                producer.send(new ProducerRecord<>(topic, "first"));
                producer.sendOffsetsToTransaction(Map.of(input, new OffsetAndMetadata(1)), group);
            });
            producer.beginTransaction();
            producer.send(new ProducerRecord<>(topic, "aborted")).join();
            producer.sendOffsetsToTransaction(Map.of(input, new OffsetAndMetadata(2)), group);
            producer.abortTransaction();
            producer.inTransaction(() -> producer.send(new ProducerRecord<>(topic, "second")));
        }

        assertThat(Producers.values(kafka.topics().readCommitted(topic))).containsExactly("first", "second");
        Await.until(
                "the group has an offset",
                () -> !kafka.admin()
                        .listConsumerGroupOffsets(topic)
                        .partitionsToOffsetAndMetadata()
                        .get()
                        .isEmpty());
        assertThat(Await.result(kafka.admin().listConsumerGroupOffsets(topic).partitionsToOffsetAndMetadata())
                        .values())
                .extracting(committed -> committed.offset())
                .containsExactly(1L);
    }

    @Test
    void secondInstanceFencesTheFirst() {
        String topic = kafka.topics().fresh("fencing", 1);

        try (var first = transactional(topic)) {
            first.beginTransaction();
            first.send(new ProducerRecord<>(topic, "zombie")).join();
            try (var second = transactional(topic)) {
                second.inTransaction(() -> second.send(new ProducerRecord<>(topic, "successor")));
            }

            assertThatThrownBy(first::commitTransaction).isInstanceOf(ProducerFencedException.class);
        }
        assertThat(Producers.values(kafka.topics().readCommitted(topic))).containsExactly("successor");
    }

    /** Group generations in transactions came with Kafka 2.5. */
    @Test
    void groupGenerationIsCheckedOrRefusedAsTooNewForTheBroker() {
        String topic = kafka.topics().fresh("generation", 1);
        var offsets = Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(1));
        var stranger = new ConsumerGroupMetadata(topic, 7, "stranger", Optional.empty());

        try (var producer = transactional(topic)) {
            producer.beginTransaction();

            assertThatThrownBy(() -> producer.sendOffsetsToTransaction(offsets, stranger))
                    .hasMessageMatching(
                            release == Release.V2_1
                                    ? "(?s).*2\\.5.*"
                                    : "(?s).*(UNKNOWN_MEMBER_ID|ILLEGAL_GENERATION|GROUP_ID_NOT_FOUND).*");
        }
    }

    private static Producer<String, String> transactional(String id) {
        var producer = Producers.open(kafka.bootstrapServers(), Map.of("transactional.id", id));
        producer.initTransactions();
        return producer;
    }
}
