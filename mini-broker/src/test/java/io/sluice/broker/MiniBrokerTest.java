package io.sluice.broker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.junit.MiniBrokerExtension;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(MiniBrokerExtension.class)
class MiniBrokerTest {
    @Test
    void recordIsReadBackWholeAndHeardAsItArrives(MiniBroker broker) throws Exception {
        List<StoredRecord> heard = new CopyOnWriteArrayList<>();
        broker.onRecord(record -> broker.topics()); // refused and logged, which must not stop the others
        broker.onRecord(heard::add);
        var record = new ProducerRecord<>("orders", null, 1000L, "clé", (String) null);
        record.headers().add("trace", "1".getBytes(UTF_8)).add("trace", "2".getBytes(UTF_8));

        try (var producer = Apache.producer(broker, Map.of("compression.type", "gzip"))) {
            producer.send(record).get();
        }

        assertThat(List.of(heard.get(0), broker.awaitRecords("orders", 1).get(0)))
                .allSatisfy(stored -> {
                    assertThat(stored).hasToString("orders-0@0 clé=null");
                    assertThat(stored.timestamp()).isEqualTo(1000);
                    assertThat(stored.headers())
                            .extracting(StoredRecord.Header::valueText)
                            .containsExactly("1", "2");
                    assertThat(stored.headerText("trace")).isEqualTo("2");
                    assertThat(stored.compression()).isEqualTo("gzip");
                });
    }

    @Test
    void awaitingSaysHowFarItGot(MiniBroker broker) {
        assertThatThrownBy(() -> broker.awaitRecords("orders", 2, Duration.ofMillis(10)))
                .isInstanceOf(AssertionError.class)
                .hasMessage("Expected 2 records in orders, but found 0 after 10 ms");
    }

    @Test
    void consumerReadsACompactedTopicToItsEnd(MiniBroker broker) {
        broker.createTopic("prices", 1, Map.of("cleanup.policy", "compact", "delete.retention.ms", "0"));
        try (var producer = Apache.producer(broker, Map.of("compression.type", "zstd"));
                var consumer = Apache.consumer(broker, Map.of("group.id", "readers"))) {
            List.of("old", "new").forEach(price -> producer.send(new ProducerRecord<>("prices", "tea", price)));
            producer.flush();
            producer.send(new ProducerRecord<>("prices", "milk", null));
            producer.flush();

            broker.compact("prices");

            consumer.subscribe(List.of("prices"));
            assertThat(Apache.pollUpTo(consumer, "new")).containsExactly("new");
            while (consumer.position(new TopicPartition("prices", 0)) < 3) consumer.poll(Duration.ofMillis(10));
            consumer.commitSync();
            assertThat(broker.committedOffset("readers", "prices", 0)).hasValue(3);
        }
    }

    @Test
    void consumerFetchesFromAFollowerInItsRack() throws Exception {
        try (MiniBroker broker =
                        MiniBroker.builder().nodes(3).racks("a", "b", "c").start();
                var producer = Apache.producer(broker, Map.of());
                var consumer = Apache.consumer(broker, Map.of("client.rack", "c"))) {
            producer.send(new ProducerRecord<>("orders", "tea")).get();
            consumer.assign(List.of(new TopicPartition("orders", 0)));

            assertThat(Apache.pollUpTo(consumer, "tea")).containsExactly("tea");
            assertThat(broker.node(2).requestCount(Api.FETCH)).isPositive();
            assertThat(broker.node(1).requestCount(Api.FETCH)).isZero();
        }
    }

    @Test
    void newerGroupProtocolIsRefusedInKafkasOwnWords(MiniBroker broker) {
        try (var consumer = Apache.consumer(broker, Map.of("group.id", "readers", "group.protocol", "consumer"))) {
            consumer.subscribe(List.of("orders"));

            assertThatThrownBy(() -> Apache.pollUpTo(consumer, "anything"))
                    .isInstanceOf(UnsupportedVersionException.class)
                    .hasMessageContaining("group.protocol=classic");
        }
    }

    @Test
    void takenPortIsNamed(MiniBroker broker) {
        int taken = broker.node(0).port();

        assertThatThrownBy(() -> MiniBroker.builder().port(taken).start())
                .isInstanceOf(UncheckedIOException.class)
                .hasMessageContaining("cannot listen on 127.0.0.1, port " + taken);
    }

    @Test
    void mistakesAreRefusedWithTheirCause(MiniBroker broker) {
        broker.createTopic("orders", 2);

        assertRefused(() -> broker.createTopic("orders", 1), "already exists");
        assertRefused(() -> broker.createTopic("a b", 1), "letters, digits");
        assertRefused(() -> broker.createTopic("other", 1, 2, Map.of()), "number of nodes, 1");
        assertRefused(
                () -> broker.configureTopic("orders", "retention.ms", "soon"), "retention.ms: it must be at least -1");
        assertRefused(() -> broker.values("orders", 2), "has no partition 2");
        assertRefused(() -> broker.values("other"), "no topic other");
        assertRefused(() -> broker.node(1), "from 0 to 0");
        assertRefused(() -> broker.onNext(Api.HEARTBEAT).forTopic("orders"), "cannot be narrowed");
        assertRefused(() -> MiniBroker.builder().topicDefault("retension.ms", "1"), "retension.ms");
        assertRefused(() -> MiniBroker.builder().nodes(2).racks("a").start(), "one rack per node");
        assertRefused(() -> MiniBroker.builder().sasl("GSSAPI"), "SCRAM-SHA-256");
        assertRefused(() -> MiniBroker.builder().host("0.0.0.0").start(), "advertisedHost");
        assertRefused(() -> MiniBroker.builder().host("localhost:9092"), "with no port");
        assertRefused(() -> MiniBroker.builder().advertisedHost("[::1]:9092"), "with no port");
        assertRefused(() -> MiniBroker.builder().advertisedHost(" "), "a name or an address");
        assertRefused(() -> MiniBroker.builder().host("::1::1").start(), "cannot be resolved");
        assertRefused(() -> MiniBroker.builder().sessionLifetime(Duration.ofNanos(1)), "at least 1 ms");
        assertRefused(() -> broker.createTopic("other", -1), "number of partitions is -1");
        assertRefused(() -> broker.createTopic("other", 1, -1, Map.of()), "replication factor is -1");
        assertRefused(() -> broker.onNext(Api.PRODUCE).forPartition("orders", -1), "partition is -1");
        assertRefused(() -> broker.onNext(Api.METADATA).forPartition("orders", 0), "use forTopic");
        assertRefused(() -> broker.capVersion(Api.PRODUCE, -2), "version is -2");
        assertRefused(() -> broker.awaitRecords("orders", -1), "count is -1");
    }

    @Test
    void nullIsRefusedByNameInsteadOfMeaningAnythingOrNothing(MiniBroker broker) {
        assertThatNullPointerException()
                .isThrownBy(() -> broker.onNext(Api.PRODUCE).forTopic(null))
                .withMessage("topic");
        assertThatNullPointerException().isThrownBy(() -> broker.onRecord(null)).withMessage("listener");
        assertThatNullPointerException()
                .isThrownBy(() -> broker.denyTopic(null, "orders"))
                .withMessage("user");
        assertThatNullPointerException()
                .isThrownBy(() -> MiniBroker.builder().tls(null))
                .withMessage("context");
        assertThatNullPointerException()
                .isThrownBy(() -> broker.configureTopic("orders", "retention.ms", null))
                .withMessage("The value of retention.ms");
    }

    @Test
    void credentialsAreRefusedWhereNobodyLogsIn(MiniBroker broker) {
        assertThatIllegalStateException()
                .isThrownBy(() -> broker.setPassword("app", "secret"))
                .withMessageContaining("asks for no login");
        assertThatIllegalStateException()
                .isThrownBy(() -> broker.acceptToken("token", "app", Instant.MIN))
                .withMessageContaining("asks for no login");
    }

    @Test
    void bracketsOfAnIpv6HostAreNotDoubled() {
        try (MiniBroker broker = MiniBroker.builder().advertisedHost("[::1]").start()) {
            assertThat(broker.bootstrapServers())
                    .isEqualTo("[::1]:" + broker.node(0).port());
        }
    }

    @Test
    void awaitingNothingNeedsNoTopic(MiniBroker broker) {
        assertThat(broker.awaitRecords("orders", 0)).isEmpty();
    }

    @Test
    void closedBrokerSaysSoAndLetsFaultsBeClosed(MiniBroker broker) {
        Fault fault = broker.onEvery(Api.PRODUCE).disconnect();

        broker.close();

        fault.close();
        assertThatThrownBy(broker::topics)
                .isInstanceOf(IllegalStateException.class)
                .hasMessage("The mini-broker is closed");
    }

    @Test
    void everyApiAndErrorHasAPublicName() {
        assertThat(Arrays.stream(Api.values()).map(Api::key)).containsExactlyInAnyOrder(ApiKey.values());
        assertThat(Arrays.stream(KafkaError.values()).map(KafkaError::code)).hasSize(ErrorCode.values().length - 1);
    }

    private static void assertRefused(Runnable mistake, String cause) {
        assertThatThrownBy(mistake::run)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(cause);
    }
}
