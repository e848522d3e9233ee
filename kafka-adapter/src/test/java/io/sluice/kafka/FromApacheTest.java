package io.sluice.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.Api;
import io.sluice.broker.KafkaError;
import io.sluice.broker.StoredRecord;
import io.sluice.producer.ConfigException;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.ProducerBuilder;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.StringSerializer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Partitioner;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.utils.Bytes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** The SDK with plug-ins and values that were made for Apache's client. */
class FromApacheTest extends BrokerFixture {
    private static final List<String> EVENTS = new CopyOnWriteArrayList<>();

    @BeforeEach
    void forgetEvents() {
        EVENTS.clear();
    }

    @Test
    void aSerializerReadsAddsAndRemovesHeaders() {
        try (var producer = builder().build(new StringSerializer(), FromApache.serializer(new Typed()))) {
            var record = new ProducerRecord<String, Integer>("orders", 7);
            record.headers().add("a", bytes("1")).add("unit", bytes("kg")).add("a", bytes("2"));
            producer.send(record).join();
        }

        StoredRecord stored = broker.records("orders").get(0);
        assertThat(stored.valueText()).isEqualTo("7 kg");
        assertThat(stored.headers())
                .extracting(header -> header.key() + "=" + header.valueText())
                .containsExactly("a=1", "a=2", "type=Integer");
        assertThat(EVENTS).containsExactly("serializer closed");
    }

    @Test
    void anInterceptorKeepsApachesRulesAndExceptions() {
        try (var producer = builder()
                .interceptor(FromApache.interceptor(new Stamping()))
                .build(new StringSerializer(), new StringSerializer())) {
            for (String value : List.of("plain", "replace", "throw")) {
                producer.send(new ProducerRecord<>("orders", value)).join();
            }
            broker.onNext(Api.PRODUCE).failWith(KafkaError.TOPIC_AUTHORIZATION_FAILED);
            producer.send(new ProducerRecord<>("orders", "forbidden"));
        }

        assertThat(broker.values("orders")).containsExactly("plain", "replaced", "throw");
        assertThat(broker.records("orders"))
                .extracting(record -> record.headerText("stamp"))
                .containsExactly("yes", "yes", null);
        assertThat(EVENTS)
                .containsExactly(
                        "orders-0@0", "orders-0@1", "orders-0@2", "TopicAuthorizationException", "interceptor closed");
    }

    @Test
    void aPartitionerIsGivenTheObjectsAndTheCluster() {
        broker.createTopic("wide", 5);
        try (var producer = builder()
                .partitioner(FromApache.partitioner(new ByValue()))
                .build(new StringSerializer(), FromApache.serializer(new Typed()))) {
            assertThat(producer.send(new ProducerRecord<>("wide", 13)).join().partition())
                    .isEqualTo(3);
        }
        assertThat(EVENTS).containsExactlyInAnyOrder("partitioner closed", "serializer closed");
    }

    @Test
    void pluginsThatSettingsNameAreBridgedAndConfigured() {
        broker.createTopic("wide", 5);
        try (var producer = new KafkaProducer<Bytes, Integer>(settings(
                "key.serializer",
                "org.apache.kafka.common.serialization.BytesSerializer",
                "value.serializer",
                Typed.class.getName(),
                "partitioner.class",
                ByValue.class,
                "interceptor.classes",
                Stamping.class.getName(),
                "flavour",
                "mint"))) {
            producer.send(new ProducerRecord<>("wide", Bytes.wrap(bytes("key")), 13))
                    .join();
        }

        StoredRecord stored = broker.records("wide").get(0);
        assertThat(stored.keyText()).isEqualTo("key");
        assertThat(stored.headers())
                .extracting(header -> header.key() + "=" + header.valueText())
                .containsExactly("stamp=yes", "type=Integer");
        assertThat(EVENTS)
                .containsExactly(
                        "serializer configured with mint, isKey false",
                        "partitioner configured with mint",
                        "interceptor configured with mint",
                        "wide-3@0",
                        "interceptor closed",
                        "partitioner closed",
                        "serializer closed");
    }

    @Test
    void anInstanceInASettingIsBridgedButNotConfigured() {
        try (var producer = new KafkaProducer<String, Integer>(settings("value.serializer", new Typed()))) {
            producer.send(new ProducerRecord<>("orders", 7)).join();
        }

        assertThat(broker.values("orders")).containsExactly("7");
        assertThat(EVENTS).containsExactly("serializer closed");
    }

    @Test
    void aClassOfTheWrongKindIsRefusedAsThat() {
        assertThatThrownBy(() -> new KafkaProducer<>(settings("value.serializer", StringDeserializer.class)))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll("value.serializer", "expected an implementation");
        assertThatThrownBy(() -> producer("interceptor.classes", ByValue.class.getName()))
                .hasMessageContainingAll("interceptor.classes", "expected an implementation");
    }

    @Test
    @EnabledIfSystemProperty(named = "expected.kafka.clients", matches = "3.*", disabledReason = "Removed in 4.0")
    void aPartitionerThatNeedsOnNewBatchIsRefused() {
        for (String name : List.of(ApachePlugins.OLD_DEFAULT, ApachePlugins.OLD_STICKY)) {
            assertThatThrownBy(() -> new KafkaProducer<>(settings("partitioner.class", name)))
                    .isInstanceOf(ConfigException.class)
                    .hasMessageContainingAll(name, "built in");
        }
    }

    @Test
    void aConsumersOffsetsAndMembershipGoIntoATransaction() {
        producer().sendAsync(order("one")).join();
        producer().sendAsync(order("two")).join();
        Map<String, Object> settings = Map.of(
                "bootstrap.servers",
                broker.bootstrapServers(),
                "group.id",
                "billing",
                "auto.offset.reset",
                "earliest",
                "enable.auto.commit",
                false);
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
                var producer =
                        builder().transactionalId("till").build(new StringSerializer(), new StringSerializer())) {
            consumer.subscribe(List.of("orders"));
            ConsumerRecords<String, String> polled;
            do {
                polled = consumer.poll(Duration.ofSeconds(1));
            } while (polled.isEmpty());
            var offsets = FromApache.offsets(polled);
            var group = FromApache.group(consumer.groupMetadata());

            producer.initTransactions();
            producer.inTransaction(() -> producer.sendOffsetsToTransaction(offsets, group));

            assertThat(group.memberId())
                    .isEqualTo(consumer.groupMetadata().memberId())
                    .isNotEmpty();
            assertThat(group.generationId()).isEqualTo(consumer.groupMetadata().generationId());
            assertThat(broker.committedOffset("billing", "orders", 0)).hasValue(polled.count());
        }
    }

    @Test
    void offsetsKeepTheirEpochAndMetadata() {
        var given = Map.of(new TopicPartition("orders", 3), new OffsetAndMetadata(5, Optional.of(2), "note"));

        assertThat(FromApache.offsets(given))
                .isEqualTo(Map.of(
                        new io.sluice.producer.TopicPartition("orders", 3),
                        new io.sluice.producer.OffsetAndMetadata(5, Optional.of(2), "note")));
    }

    private ProducerBuilder builder() {
        return KafkaProducer.builder(broker.bootstrapServers());
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }

    /** Like Spring's JSON serializer, it names the value's type in a header. */
    public static final class Typed implements Serializer<Integer> {
        @Override
        public void configure(Map<String, ?> configs, boolean isKey) {
            EVENTS.add("serializer configured with " + configs.get("flavour") + ", isKey " + isKey);
        }

        @Override
        public byte[] serialize(String topic, Integer value) {
            throw new AssertionError("the form with headers is the one to call");
        }

        @Override
        public byte[] serialize(String topic, Headers headers, Integer value) {
            var unit = headers.lastHeader("unit");
            headers.remove("unit").add("type", bytes("Integer"));
            return bytes(value + (unit == null ? "" : " " + new String(unit.value(), UTF_8)));
        }

        @Override
        public void close() {
            EVENTS.add("serializer closed");
        }
    }

    public static final class Stamping implements ProducerInterceptor<String, Object> {
        @Override
        public void configure(Map<String, ?> configs) {
            EVENTS.add("interceptor configured with " + configs.get("flavour"));
        }

        @Override
        public org.apache.kafka.clients.producer.ProducerRecord<String, Object> onSend(
                org.apache.kafka.clients.producer.ProducerRecord<String, Object> record) {
            if (record.value().equals("throw")) throw new IllegalStateException("cannot stamp this");
            record.headers().add("stamp", bytes("yes"));
            if (!record.value().equals("replace")) return record;
            return new org.apache.kafka.clients.producer.ProducerRecord<>(
                    record.topic(), null, record.key(), "replaced", record.headers());
        }

        @Override
        public void onAcknowledgement(RecordMetadata metadata, Exception failure) {
            EVENTS.add(
                    failure == null ? metadata.toString() : failure.getClass().getSimpleName());
        }

        @Override
        public void close() {
            EVENTS.add("interceptor closed");
        }
    }

    public static final class ByValue implements Partitioner {
        @Override
        public void configure(Map<String, ?> configs) {
            EVENTS.add("partitioner configured with " + configs.get("flavour"));
        }

        @Override
        public int partition(String topic, Object key, byte[] keyBytes, Object value, byte[] bytes, Cluster cluster) {
            return (Integer) value % cluster.partitionCountForTopic(topic);
        }

        @Override
        public void close() {
            EVENTS.add("partitioner closed");
        }
    }
}
