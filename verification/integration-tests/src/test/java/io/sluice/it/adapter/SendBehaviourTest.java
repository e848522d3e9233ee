package io.sluice.it.adapter;

import static io.sluice.it.adapter.Client.committedValues;
import static io.sluice.it.adapter.Client.failureOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.kafka.SluiceProducer;
import io.sluice.producer.Delivery;
import io.sluice.realkafka.internal.RealKafka;
import io.sluice.realkafka.internal.Topics;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;

class SendBehaviourTest {
    private final Topics topics = RealKafka.shared().topics();

    @OnBothClients
    void aRecordArrivesWholeAndIsDescribed(Client client) throws Exception {
        String topic = topics.fresh("whole", 12);
        List<Header> headers = List.of(new RecordHeader("h", "é".getBytes(UTF_8)), new RecordHeader("h", null));
        long timestamp = System.currentTimeMillis() - 1000;
        var record = new ProducerRecord<>(topic, null, timestamp, "foobar", "value", headers);
        try (Producer<String, String> producer = client.open()) {
            Future<RecordMetadata> future = producer.send(record);
            RecordMetadata metadata = future.get();

            assertThat(metadata).hasToString(topic + "-6@0");
            assertThat(metadata.timestamp()).isEqualTo(timestamp);
            assertThat(metadata.serializedKeySize()).isEqualTo(6);
            assertThat(metadata.serializedValueSize()).isEqualTo(5);
            assertThat(future.cancel(true)).isFalse();
            assertThatThrownBy(() -> record.headers().add("late", null)).isInstanceOf(IllegalStateException.class);
            assertThat(producer.partitionsFor(topic))
                    .hasSize(12)
                    .extracting(PartitionInfo::leader)
                    .doesNotContainNull();
        }
        assertThat(topics.read(topic)).singleElement().satisfies(read -> {
            assertThat(read.key()).asString(UTF_8).isEqualTo("foobar");
            assertThat(read.headers()).containsExactlyElementsOf(headers);
        });
    }

    @OnBothClients
    void flushReturnsAfterEveryCallbackHasRunInOrder(Client client) {
        String topic = topics.fresh("ordered", 1);
        List<Long> offsets = new CopyOnWriteArrayList<>();
        try (Producer<String, String> producer = client.open("linger.ms", 60_000, "compression.type", "lz4")) {
            for (int i = 0; i < 500; i++) {
                producer.send(new ProducerRecord<>(topic, "v"), (metadata, e) -> offsets.add(metadata.offset()));
            }
            producer.flush();
            assertThat(offsets).isEqualTo(LongStream.range(0, 500).boxed().toList());
        }
    }

    @OnBothClients
    void aLingeringRecordTimesTheWaiterOutAndCloseSendsIt(Client client) {
        String topic = topics.fresh("linger", 1);
        Producer<String, String> producer = client.open("linger.ms", 80_000);
        Future<RecordMetadata> future = producer.send(new ProducerRecord<>(topic, "last"));
        assertThatThrownBy(() -> future.get(20, TimeUnit.MILLISECONDS))
                .isInstanceOf(java.util.concurrent.TimeoutException.class);

        producer.close();
        producer.close();

        assertThat(future).isDone();
        assertThat(committedValues(topic)).containsExactly("last");
        assertThatThrownBy(() -> producer.send(new ProducerRecord<>(topic, "late")))
                .isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> producer.close(Duration.ofMillis(-1))).isInstanceOf(IllegalArgumentException.class);
    }

    @OnBothClients
    void closingAtOnceFailsWhatIsQueued(Client client) {
        String topic = topics.fresh("forced", 1);
        Producer<String, String> producer = client.open("linger.ms", 80_000);
        Future<RecordMetadata> future = producer.send(new ProducerRecord<>(topic, "v"));

        producer.close(Duration.ZERO);

        assertThat(failureOf(future)).isExactlyInstanceOf(KafkaException.class);
    }

    @OnBothClients
    void withoutAcknowledgementsThereIsNoOffset(Client client) throws Exception {
        try (Producer<String, String> producer = client.open("acks", "0")) {
            var record = new ProducerRecord<String, String>(topics.fresh("unacknowledged", 1), null);
            RecordMetadata metadata = producer.send(record).get();

            assertThat(metadata.hasOffset()).isFalse();
            assertThat(metadata.serializedValueSize()).isEqualTo(-1);
        }
    }

    @OnBothClients
    void anOversizeRecordHasFailedWhenSendReturns(Client client) {
        String topic = topics.fresh("oversize", 1);
        var told = new CompletableFuture<RecordMetadata>();
        try (Producer<String, String> producer = client.open("max.request.size", 1000)) {
            Future<RecordMetadata> future = producer.send(
                    new ProducerRecord<>(topic, "x".repeat(2000)), (metadata, e) -> told.complete(metadata));

            assertThat(future).isDone();
            assertThat(told)
                    .isCompletedWithValueMatching(metadata -> metadata.topic().equals(topic) && !metadata.hasOffset());
            assertThat(failureOf(future)).isInstanceOf(RecordTooLargeException.class);
            assertThat(SluiceProducer.deliveryOf(failureOf(future)).orElse(null))
                    .isEqualTo(client == Client.SLUICE ? Delivery.NOT_WRITTEN : null);
        }
    }

    @OnBothClients
    void aBrokersRefusalsHaveApachesClasses(Client client) {
        String strict = topics.fresh("strict", 1, Map.of("cleanup.policy", "compact", "max.message.bytes", "500"));
        long nextYear = System.currentTimeMillis() + Duration.ofDays(365).toMillis();
        try (Producer<String, String> producer = client.open()) {
            assertThat(failureOf(producer.send(new ProducerRecord<>(strict, "no key"))))
                    .isInstanceOf(InvalidRecordException.class);
            assertThat(failureOf(producer.send(new ProducerRecord<>(strict, "k", "x".repeat(900)))))
                    .isInstanceOf(RecordTooLargeException.class);
            assertThat(failureOf(producer.send(new ProducerRecord<>(strict, 0, nextYear, "k", "v"))))
                    .isInstanceOf(InvalidTimestampException.class);
            assertThat(failureOf(producer.send(new ProducerRecord<>("not a name", "v"))))
                    .isInstanceOf(InvalidTopicException.class);
            assertThatThrownBy(() -> producer.partitionsFor("not a name")).isInstanceOf(InvalidTopicException.class);
        }
    }

    @OnBothClients
    void aBadRecordSinksItsBatchOnlyInApachesClient(Client client) {
        String topic = topics.fresh("mates", 1, Map.of("cleanup.policy", "compact"));
        try (Producer<String, String> producer = client.open("linger.ms", 60_000)) {
            producer.send(new ProducerRecord<>(topic, "k", "good"));
            producer.send(new ProducerRecord<>(topic, "no key"));
        }
        assertThat(committedValues(topic)).isEqualTo(client == Client.SLUICE ? List.of("good") : List.of());
    }

    @OnBothClients
    void sendWaitsForAMissingPartitionAndThenFails(Client client) {
        String topic = topics.fresh("narrow", 1);
        try (Producer<String, String> producer = client.open(
                "max.block.ms", 300, "linger.ms", 0, "request.timeout.ms", 1000, "delivery.timeout.ms", 1000)) {
            Future<RecordMetadata> future = producer.send(new ProducerRecord<>(topic, 5, "k", "v"));

            assertThat(future).isDone();
            assertThat(failureOf(future)).isInstanceOf(TimeoutException.class);
        }
    }

    @OnBothClients
    void aValueOfTheWrongClassIsThrownBack(Client client) {
        var record = new ProducerRecord<Object, Object>(topics.fresh("mistyped", 1), 42);
        try (Producer<Object, Object> producer = client.open()) {
            assertThatThrownBy(() -> producer.send(record))
                    .isInstanceOf(SerializationException.class)
                    .hasMessageContainingAll("java.lang.Integer", "StringSerializer", "value.serializer");
        }
    }

    @OnBothClients
    void aCallbackMayThrowAndCloseButNotFlush(Client client) throws Exception {
        String topic = topics.fresh("callbacks", 1);
        var flushing = new CompletableFuture<Throwable>();
        try (Producer<String, String> producer = client.open()) {
            producer.send(new ProducerRecord<>(topic, "a"), (metadata, e) -> {
                throw new IllegalStateException("a bug in the application");
            });
            producer.send(new ProducerRecord<>(topic, "b"), (metadata, e) -> {
                Throwable thrown = catchThrowable(producer::flush);
                producer.close(Duration.ofMinutes(10));
                flushing.complete(thrown);
            });
            assertThat(flushing.get()).isInstanceOf(KafkaException.class);
        }
    }

    @OnBothClients
    void badSettingsAreRefusedByTheConstructor(Client client) {
        assertThatThrownBy(() -> client.open("acks", "most")).isInstanceOf(ConfigException.class);
        assertThatThrownBy(() -> client.open("value.serializer", "no.such.Class"))
                .isInstanceOf(ConfigException.class);
        assertThatThrownBy(() -> client.open("value.serializer", null)).isInstanceOf(ConfigException.class);
        assertThatThrownBy(() -> client.open("enable.idempotence", true, "acks", "1"))
                .isInstanceOf(ConfigException.class);
        assertThatThrownBy(() -> client.open("interceptor.classes", "no.such.Class"))
                .isInstanceOf(KafkaException.class);
    }

    @OnBothClients
    void withoutTelemetryThereIsNoInstanceId(Client client) {
        try (Producer<String, String> producer = client.open("enable.metrics.push", false)) {
            assertThatThrownBy(() -> producer.clientInstanceId(Duration.ZERO))
                    .isInstanceOf(IllegalStateException.class);
        }
    }
}
