package io.sluice.it.adapter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.realkafka.internal.Await;
import io.sluice.realkafka.internal.RealKafka;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.apache.kafka.clients.producer.Partitioner;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.ClusterResource;
import org.apache.kafka.common.ClusterResourceListener;
import org.apache.kafka.common.Configurable;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.config.provider.FileConfigProvider;
import org.apache.kafka.common.errors.NetworkException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Serializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PluginBehaviourTest {
    private final RealKafka kafka = RealKafka.shared();
    private final List<String> diary = new CopyOnWriteArrayList<>();
    private final Consumer<String> pen = diary::add;

    @OnBothClients
    void pluginsSeeTheSameCallsInTheSameOrder(Client client) throws Exception {
        String topic = kafka.topics().fresh("plugins", 3);
        try (Producer<Integer, String> producer = openWithPlugins(client)) {
            assertThat(diary).containsExactlyInAnyOrder("Stamping as till", "ByNumber as till", "Watching as till");
            diary.clear();

            producer.send(new ProducerRecord<>(topic, 5, "v"), (metadata, e) -> diary.add("callback"))
                    .get();

            String clusterId = kafka.admin().describeCluster().clusterId().get();
            assertThat(diary).containsSubsequence("cluster " + clusterId, "callback");
            diary.removeIf(entry -> entry.startsWith("cluster"));
            assertThat(diary)
                    .containsExactly(
                            "onSend v",
                            "serialize V",
                            "partition 5 (4 bytes) V of 3",
                            "acknowledged 2@0 null [intercepted, serialized]",
                            "callback");
            diary.clear();
        }
        assertThat(diary).containsExactlyInAnyOrder("Stamping closed", "ByNumber closed", "Watching closed");
        assertThat(kafka.topics().read(topic)).singleElement().satisfies(record -> {
            assertThat(record.value()).asString(UTF_8).isEqualTo("V");
            assertThat(record.headers()).extracting(Header::key).containsExactly("intercepted", "serialized");
        });
    }

    @OnBothClients
    void aSerializersApiExceptionFailsTheRecordInsteadOfTheCall(Client client) {
        String topic = kafka.topics().fresh("registry", 1);
        try (Producer<Integer, String> producer = openWithPlugins(client)) {
            var future = producer.send(
                    new ProducerRecord<>(topic, 1, "unreachable"), (metadata, e) -> diary.add("callback"));

            assertThat(Client.failureOf(future)).isInstanceOf(NetworkException.class);
            assertThat(diary).containsOnlyOnce("acknowledged -1@-1 NetworkException [intercepted]", "callback");
        }
    }

    @OnBothClients
    void aConfigProviderFillsInSettings(Client client, @TempDir Path directory) throws Exception {
        Path file = Files.writeString(directory.resolve("kafka.properties"), "servers=" + kafka.bootstrapServers());
        try (Producer<String, String> producer = client.open(
                "config.providers",
                "file",
                "config.providers.file.class",
                FileConfigProvider.class.getName(),
                "bootstrap.servers",
                "${file:" + file + ":servers}")) {
            assertThat(producer.partitionsFor(kafka.topics().fresh("provided", 2)))
                    .hasSize(2);
        }
    }

    @OnBothClients
    void dashboardsFindTheirMBeans(Client client) throws Exception {
        String topic = kafka.topics().fresh("dashboard", 1);
        MBeanServer server = ManagementFactory.getPlatformMBeanServer();
        try (Producer<String, String> producer = client.open("client.id", "wall")) {
            assertThat(producer.metrics().keySet())
                    .allMatch(name -> "wall".equals(name.tags().get("client-id")));
            for (int i = 0; i < 3; i++) {
                producer.send(new ProducerRecord<>(topic, "v")).get();
            }
            producer.metrics();

            var overall = new ObjectName("kafka.producer:type=producer-metrics,client-id=wall");
            var ofTopic = new ObjectName("kafka.producer:type=producer-topic-metrics,client-id=wall,topic=" + topic);
            var ofBroker = new ObjectName("kafka.producer:type=producer-node-metrics,client-id=wall,node-id=node-"
                    + kafka.topics().leader(topic, 0));
            assertThat(server.getAttribute(overall, "record-send-total")).isEqualTo(3.0);
            assertThat(server.getAttribute(overall, "buffer-total-bytes")).isEqualTo(32.0 * 1024 * 1024);
            Await.until(
                    "nothing is in flight",
                    () -> server.getAttribute(overall, "requests-in-flight").equals(0.0));
            assertThat(server.getAttribute(ofTopic, "byte-total")).isEqualTo(3.0 * (61 + 8));
            assertThat((Double) server.getAttribute(ofBroker, "request-total")).isGreaterThanOrEqualTo(3);
        }
        assertThat(server.queryNames(new ObjectName("kafka.producer:client-id=wall,*"), null))
                .isEmpty();
    }

    @Test
    void onlyTheDocumentedMetricsOfApachesAreMissing() throws Exception {
        Set<String> missing = metricNames(Client.APACHE);
        missing.removeAll(metricNames(Client.SLUICE));

        assertThat(missing)
                .allMatch(name ->
                        name.matches("producer-metrics:(network-io-.*|txn-prepare-.*|.*reauth.*)|app-info:commit-id"));
    }

    @OnBothClients
    void totalsCanBeReadAfterClose(Client client) {
        Producer<String, String> producer = client.open();
        producer.send(new ProducerRecord<>(kafka.topics().fresh("totals", 1), "v"));
        producer.close();

        assertThat(producer.metrics().values())
                .filteredOn(metric -> label(metric.metricName()).equals("producer-metrics:record-send-total"))
                .singleElement()
                .satisfies(sent -> assertThat((Double) sent.metricValue()).isGreaterThanOrEqualTo(1));
    }

    private Set<String> metricNames(Client client) throws Exception {
        try (Producer<String, String> producer = client.open()) {
            producer.send(new ProducerRecord<>(kafka.topics().fresh("names", 1), "v"))
                    .get();
            return producer.metrics().keySet().stream()
                    .map(PluginBehaviourTest::label)
                    .collect(Collectors.toSet());
        }
    }

    private static String label(MetricName name) {
        return name.group() + ":" + name.name();
    }

    private Producer<Integer, String> openWithPlugins(Client client) {
        return client.open(
                "client.id",
                "till",
                "diary",
                pen,
                "key.serializer",
                "org.apache.kafka.common.serialization.IntegerSerializer",
                "value.serializer",
                Stamping.class,
                "partitioner.class",
                ByNumber.class.getName(),
                "interceptor.classes",
                List.of(Clumsy.class.getName(), Watching.class.getName()));
    }

    /** Finds its diary in the settings, under a key that no producer knows. */
    abstract static class Diarist {
        Consumer<String> diary;

        @SuppressWarnings("unchecked") // the test put it there
        public void configure(Map<String, ?> configs) {
            diary = (Consumer<String>) configs.get("diary");
            diary.accept(getClass().getSimpleName() + " as " + configs.get("client.id"));
        }

        public void close() {
            diary.accept(getClass().getSimpleName() + " closed");
        }
    }

    public static final class Stamping extends Diarist implements Serializer<String> {
        @Override
        public void configure(Map<String, ?> configs, boolean isKey) {
            configure(configs);
        }

        @Override
        public byte[] serialize(String topic, String data) {
            throw new AssertionError("the form with headers is the one to call");
        }

        @Override
        public byte[] serialize(String topic, Headers headers, String data) {
            if (data.equals("UNREACHABLE")) throw new NetworkException("The schema registry is down");
            diary.accept("serialize " + data);
            headers.add("serialized", null);
            return data.getBytes(UTF_8);
        }
    }

    public static final class ByNumber extends Diarist implements Partitioner, Configurable {
        @Override
        public int partition(
                String topic, Object key, byte[] keyBytes, Object value, byte[] valueBytes, Cluster cluster) {
            int count = cluster.availablePartitionsForTopic(topic).size();
            diary.accept("partition %s (%d bytes) %s of %d".formatted(key, keyBytes.length, value, count));
            return (Integer) key % count;
        }
    }

    public static final class Watching extends Diarist
            implements ProducerInterceptor<Integer, String>, ClusterResourceListener {
        @Override
        public ProducerRecord<Integer, String> onSend(ProducerRecord<Integer, String> record) {
            diary.accept("onSend " + record.value());
            var shouted = new ProducerRecord<>(
                    record.topic(), record.key(), record.value().toUpperCase());
            shouted.headers().add("intercepted", null);
            return shouted;
        }

        @Override
        public void onAcknowledgement(RecordMetadata metadata, Exception failure, Headers headers) {
            diary.accept("acknowledged %d@%d %s %s"
                    .formatted(
                            metadata.partition(),
                            metadata.offset(),
                            failure == null ? null : failure.getClass().getSimpleName(),
                            List.of(headers.toArray()).stream().map(Header::key).toList()));
        }

        @Override
        public void onUpdate(ClusterResource cluster) {
            diary.accept("cluster " + cluster.clusterId());
        }
    }

    /** Throws at every chance, and must be passed over each time. */
    public static final class Clumsy implements ProducerInterceptor<Integer, String> {
        @Override
        public void configure(Map<String, ?> configs) {}

        @Override
        public ProducerRecord<Integer, String> onSend(ProducerRecord<Integer, String> record) {
            throw new IllegalStateException("onSend");
        }

        @Override
        public void onAcknowledgement(RecordMetadata metadata, Exception failure) {
            throw new IllegalStateException("onAcknowledgement");
        }

        @Override
        public void close() {
            throw new IllegalStateException("close");
        }
    }
}
