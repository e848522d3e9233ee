package io.sluice.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.broker.Api;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.LongSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SluiceProducerTest extends BrokerFixture {
    @Test
    void thisRunHasTheKafkaClientsThatTheBuildIntended() throws IOException {
        Properties release = new Properties();
        try (InputStream in = Producer.class.getResourceAsStream("/kafka/kafka-version.properties")) {
            release.load(in);
        }
        assertThat(release.getProperty("version")).isEqualTo(System.getProperty("expected.kafka.clients"));
    }

    @Test
    void everyMethodAndConstructorOfApachesIsThere() throws NoSuchMethodException {
        for (Method method : Producer.class.getMethods()) {
            Method ours = SluiceProducer.class.getMethod(method.getName(), method.getParameterTypes());
            assertThat(Modifier.isAbstract(ours.getModifiers()))
                    .as("%s", method)
                    .isFalse();
        }
        for (var constructor : KafkaProducer.class.getConstructors()) {
            assertThat(SluiceProducer.class.getConstructor(constructor.getParameterTypes()))
                    .isNotNull();
        }
    }

    @Test
    void propertiesWithDefaultsAndOnePassedSerializerWork() throws Exception {
        Properties defaults = new Properties();
        defaults.put("bootstrap.servers", broker.bootstrapServers());
        defaults.put("value.serializer", "org.apache.kafka.common.serialization.StringSerializer");
        try (var producer = new SluiceProducer<Long, String>(new Properties(defaults), new LongSerializer(), null)) {
            var record = new ProducerRecord<>("orders", 7L, "seven");
            record.headers().add("unit", new byte[] {'k', 'g'});

            assertThat(producer.send(record).get().serializedKeySize()).isEqualTo(8);
        }
        assertThat(broker.values("orders")).containsExactly("seven");
        assertThat(broker.records("orders").get(0).headerText("unit")).isEqualTo("kg");
    }

    @Test
    void eachOutcomeNamesItsOwnTopicAndPartition() {
        broker.createTopic("wide", 2);
        var producer = producer();
        List<String> places = new CopyOnWriteArrayList<>();

        for (String topic : List.of("orders", "wide")) {
            for (var partition : producer.partitionsFor(topic)) {
                var record = new ProducerRecord<>(topic, partition.partition(), "k", "v");
                producer.send(record, (metadata, failure) -> places.add(metadata.toString()));
                producer.flush();
            }
        }

        assertThat(places).containsExactly("orders-0@0", "wide-0@0", "wide-1@0");
    }

    @Test
    void aFutureThatIsKeptLetsGoOfItsCallback() throws Exception {
        var producer = producer();
        var callback = new AtomicReference<>(counting(new CountDownLatch(1)));
        var captured = new WeakReference<>(callback.get());
        Future<?> future = producer.send(order("v"), callback.getAndSet(null));
        producer.flush();

        for (int i = 0; i < 10 && captured.get() != null; i++) System.gc();

        assertThat(captured.get()).isNull();
        assertThat(future.get()).hasToString("orders-0@0");
    }

    private static Callback counting(CountDownLatch latch) {
        return (metadata, failure) -> latch.countDown();
    }

    @Test
    void everyOneOfApachesDefaultsMayBeSpeltOut() throws Exception {
        Map<String, Object> settings = new HashMap<>();
        ProducerConfig.configDef().configKeys().forEach((name, key) -> {
            if (key.hasDefault()) settings.put(name, key.defaultValue);
        });
        settings.putAll(settings());

        try (var producer = new SluiceProducer<String, String>(settings)) {
            assertThat(producer.send(order("v")).get().offset()).isZero();
        }
    }

    @Test
    void securityPluginsAreIgnoredUnderPlaintext() throws Exception {
        var producer = producer(
                "sasl.mechanism", "AWS_MSK_IAM",
                "sasl.jaas.config", "com.example.CloudLoginModule required;",
                "sasl.login.callback.handler.class", Object.class,
                "sasl.client.callback.handler.class", Object.class,
                "sasl.oauthbearer.jwt.retriever.class", Object.class,
                "sasl.oauthbearer.assertion.file", "assertion.jwt",
                "ssl.engine.factory.class", Object.class);

        assertThat(producer.send(order("v")).get().offset()).isZero();
    }

    @Test
    void sluicesOwnSettingsReachTheCore() throws Exception {
        producer("topic.orders.compression.type", "gzip")
                .send(order("z".repeat(500)))
                .get();

        assertThat(broker.records("orders").get(0).compression()).isEqualTo("gzip");
    }

    /** An application's build may choose the codecs' libraries that its kafka-clients came with. */
    @ParameterizedTest
    @ValueSource(strings = {"lz4", "snappy", "zstd"})
    void everyCodecWorksWithTheLibraryOnTheClassPath(String codec) throws Exception {
        String value = "z".repeat(200_000);

        producer("compression.type", codec).send(order(value)).get();

        assertThat(broker.records("orders").get(0).compression()).isEqualTo(codec);
        assertThat(broker.values("orders")).containsExactly(value);
    }

    @Test
    void partitionsAreTranslatedOncePerChange() {
        var producer = producer();
        var partitions = producer.partitionsFor("orders");

        assertThat(partitions.get(0).leader().port())
                .isEqualTo(broker.leader("orders", 0).port());
        assertThat(producer.partitionsFor("orders")).isSameAs(partitions);
    }

    @Test
    @SuppressWarnings("deprecation") // the form that kafka-clients 3 declares
    void offsetsCommitWithTheTransaction() {
        var producer = producer("transactional.id", "till");
        producer.initTransactions();
        producer.beginTransaction();
        producer.send(order("paid"));
        producer.sendOffsetsToTransaction(Map.of(new TopicPartition("orders", 0), new OffsetAndMetadata(5)), "billing");
        producer.commitTransaction();

        assertThat(broker.committedValues("orders")).containsExactly("paid");
        assertThat(broker.committedOffset("billing", "orders", 0)).hasValue(5);
    }

    @Test
    void aStuckPartitionShowsInTheStatus() {
        var producer = producer();
        var held = broker.onNext(Api.PRODUCE).hold();
        producer.send(order("waiting"));
        held.awaitHit();

        assertThat(producer.partitionStatus()).singleElement().satisfies(status -> {
            assertThat(status.queuedRecords()).isEqualTo(1);
            assertThat(status.leader()).isPresent();
        });
    }
}
