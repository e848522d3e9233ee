package io.sluice.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.StoredRecord;
import io.sluice.producer.Delivery;
import io.sluice.producer.interceptors.MaskInterceptor;
import io.sluice.producer.interceptors.UniqueIdInterceptor;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.security.Provider;
import java.security.Security;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import javax.management.ObjectName;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.clients.producer.RoundRobinPartitioner;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.metrics.KafkaMetric;
import org.apache.kafka.common.metrics.MetricsContext;
import org.apache.kafka.common.metrics.MetricsReporter;
import org.apache.kafka.common.security.auth.SecurityProviderCreator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

class PluginTest extends BrokerFixture {
    private final List<String> diary = new CopyOnWriteArrayList<>();
    private final Consumer<String> pen = diary::add;

    @Test
    void anInterceptorOfTheOldShapeHearsOfEachOutcome() throws Exception {
        var producer =
                producer("diary", pen, "interceptor.classes", Listening.class.getName(), "max.request.size", 500);
        producer.send(order("small")).get();
        producer.send(order("x".repeat(600)));
        producer.close();
        producer.close();

        assertThat(diary).containsExactly("0 null", "-1 RecordTooLargeException", "interceptor closed");
    }

    @Test
    void closingFromACallbackLeavesPluginsOpenUntilTheLastOutcome() throws Exception {
        var producer = producer("diary", pen, "interceptor.classes", Listening.class.getName(), "linger.ms", 60_000);
        producer.send(order("first"), (metadata, failure) -> producer.close());
        producer.send(order("second"));
        producer.close();

        assertThat(diary).containsExactly("0 null", "1 null", "interceptor closed");
    }

    @Test
    void headersKeptForInterceptorsAreChargedToTheBuffer() {
        // With batch.size unset, so large a record would leave alone and at once.
        var producer = producer(
                "diary",
                pen,
                "interceptor.classes",
                Listening.class.getName(),
                "linger.ms",
                60_000,
                "batch.size",
                262_144);
        producer.partitionsFor("orders");
        ProducerRecord<String, String> record = order("v");
        record.headers().add("baggage", new byte[100_000]);

        producer.send(record);

        assertThat(producer.partitionStatus().get(0).queuedBytes()).isGreaterThan(200_000); // encoded, and as given
    }

    @Test
    void aPartitionersWaitForAMissingTopicFailsTheRecordBeforeSendReturns() {
        var producer = producer("partitioner.class", RoundRobinPartitioner.class, "max.block.ms", 50);
        Future<?> future = producer.send(new ProducerRecord<>("missing", "v"));

        assertThat(future).isDone();
        assertThat(failureOf(future)).isInstanceOf(TimeoutException.class);
    }

    @Test
    void aPartitionerSeesTheTopicGrow() throws Exception {
        var producer = producer("partitioner.class", RoundRobinPartitioner.class, "metadata.max.age.ms", 50);
        assertThat(producer.send(order("v")).get().partition()).isZero();

        broker.growTopic("orders", 2);
        int sent = 1;
        for (int partition = 0; partition == 0; sent++) {
            partition = producer.send(order("v")).get().partition();
        }

        assertThat(broker.values("orders")).hasSize(sent);
    }

    @Test
    @EnabledIfSystemProperty(named = "expected.kafka.clients", matches = "3.*", disabledReason = "Removed in 4.0")
    void theDeprecatedStickyPartitionerStillMovesOn() {
        broker.createTopic("wide", 4);
        String sticky = "org.apache.kafka.clients.producer.UniformStickyPartitioner";
        var producer = producer("partitioner.class", sticky, "batch.size", 1000);
        producer.partitionsFor("wide");
        for (int i = 0; i < 300; i++) producer.send(new ProducerRecord<>("wide", "same key", "x".repeat(500)));
        producer.flush();

        assertThat(broker.records("wide").stream().map(StoredRecord::partition).distinct())
                .hasSizeGreaterThan(1);
    }

    @Test
    void aSecurityProviderIsInstalledFirst() {
        try {
            producer("security.providers", Hardware.class.getName());
            assertThat(Security.getProviders()[0].getName()).isEqualTo("hardware");
        } finally {
            Security.removeProvider("hardware");
        }
    }

    @Test
    void sluicesStockInterceptorsWorkFromSettings() throws Exception {
        var producer = producer(
                "interceptor.classes",
                List.of(UniqueIdInterceptor.class.getName(), MaskInterceptor.class.getName()),
                MaskInterceptor.PATTERN_CONFIG,
                "\\d+");
        ProducerRecord<String, String> record = order("pin 1234");
        producer.send(record).get();
        producer.send(record).get();
        producer.send(order("other")).get();

        assertThat(broker.values("orders")).containsExactly("pin ***", "pin ***", "other");
        List<String> ids = broker.records("orders").stream()
                .map(stored -> stored.headerText("record-id"))
                .toList();
        assertThat(ids.get(0)).hasSize(36).isEqualTo(ids.get(1)).isNotEqualTo(ids.get(2));
    }

    @Test
    void sluicesInterceptorsStillRefuseAndFailClosed() throws Exception {
        var producer = producer("interceptor.classes", Picky.class.getName());
        for (String value : List.of("refuse", "throw")) {
            Future<?> future = producer.send(order(value), (metadata, failure) -> diary.add(metadata.toString()));

            assertThat(future).isDone();
            assertThat(SluiceProducer.deliveryOf(failureOf(future))).contains(Delivery.NOT_WRITTEN);
        }
        producer.send(order("fine")).get();

        assertThat(diary).containsExactly("orders--1@-1", "orders--1@-1");
        assertThat(broker.values("orders")).containsExactly("fine");
    }

    @Test
    void aReporterHearsOfNewTopicsUnaskedAndKeepsTheirFinalFigures() throws Exception {
        var producer = producer("diary", pen, "metric.reporters", Reporter.class.getName(), "client.id", "till");
        assertThat(diary).containsExactly("context kafka.producer", "init has record-send-total");

        producer.send(order("v")).get();
        while (!diary.contains("added orders")) Thread.sleep(10);
        producer.close();

        assertThat(diary).endsWith("added orders", "reporter closed").containsOnlyOnce("reporter closed");
        assertThat(metric(producer, "producer-topic-metrics", "record-send-total"))
                .isEqualTo(1);
    }

    @Test
    void jmxIsOnByDefaultUnderApachesNames() throws Exception {
        var name = new ObjectName("kafka.producer:type=producer-metrics,client-id=shown");
        var producer = producer("client.id", "shown");
        producer.send(order("v")).get();
        assertThat(ManagementFactory.getPlatformMBeanServer().getAttribute(name, "record-send-total"))
                .isEqualTo(1.0);

        producer.close();
        assertThat(ManagementFactory.getPlatformMBeanServer().queryNames(new ObjectName("*:client-id=shown,*"), null))
                .isEmpty();
    }

    @Test
    void aConstructorThatFailsClosesWhatItOpened() {
        assertThatThrownBy(() -> producer(
                        "diary",
                        pen,
                        "interceptor.classes",
                        Listening.class.getName(),
                        "metric.reporters",
                        Reporter.class.getName(),
                        "bootstrap.servers",
                        "127.0.0.1:not-a-port"))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("bootstrap.servers");
        assertThat(diary).containsExactlyInAnyOrder("interceptor closed", "reporter closed");
    }

    @Test
    void aReporterThatCannotStartTakesTheProducerDownWithIt() {
        Consumer<String> failing = entry -> {
            if (entry.startsWith("init")) throw new IllegalStateException("no route to the collector");
        };
        assertThatThrownBy(() ->
                        producer("diary", failing, "metric.reporters", Reporter.class.getName(), "client.id", "doomed"))
                .isInstanceOf(KafkaException.class)
                .hasMessageContaining("no route to the collector");
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().contains("doomed"));
    }

    @Test
    void aCheckedExceptionFromAPluginIsWrappedAsByApachesClient() {
        Consumer<String> failing = entry -> {
            diary.add(entry);
            if (entry.startsWith("init")) throwUndeclared(new IOException("no route to the collector"));
        };
        assertThatThrownBy(() -> producer("diary", failing, "metric.reporters", Reporter.class.getName()))
                .isInstanceOf(KafkaException.class)
                .hasCauseInstanceOf(IOException.class);
        assertThat(diary).endsWith("reporter closed");
    }

    /** As Kotlin and Scala do. */
    @SuppressWarnings("unchecked")
    private static <E extends Exception> void throwUndeclared(Exception checked) throws E {
        throw (E) checked;
    }

    @SuppressWarnings("unchecked") // the test put it there
    private static Consumer<String> diaryIn(Map<String, ?> configs) {
        return (Consumer<String>) configs.get("diary");
    }

    public static final class Listening implements ProducerInterceptor<String, String> {
        private Consumer<String> diary;

        @Override
        public void configure(Map<String, ?> configs) {
            diary = diaryIn(configs);
        }

        @Override
        public ProducerRecord<String, String> onSend(ProducerRecord<String, String> record) {
            return record;
        }

        @Override
        public void onAcknowledgement(RecordMetadata metadata, Exception failure) {
            diary.accept(metadata.offset() + " "
                    + (failure == null ? null : failure.getClass().getSimpleName()));
        }

        @Override
        public void close() {
            diary.accept("interceptor closed");
        }
    }

    public static final class Hardware implements SecurityProviderCreator {
        @Override
        public Provider getProvider() {
            return new Provider("hardware", "1", "Offers nothing") {};
        }
    }

    public static final class Picky implements io.sluice.producer.ProducerInterceptor<String, String> {
        @Override
        public io.sluice.producer.ProducerRecord<String, String> onSend(
                io.sluice.producer.ProducerRecord<String, String> record) {
            if (record.value().equals("throw")) throw new IllegalStateException("cannot mask this");
            return record.value().equals("refuse") ? null : record;
        }
    }

    public static final class Reporter implements MetricsReporter {
        private final Set<String> topics = ConcurrentHashMap.newKeySet();
        private Consumer<String> diary;

        @Override
        public void configure(Map<String, ?> configs) {
            diary = diaryIn(configs);
        }

        @Override
        public void contextChange(MetricsContext context) {
            diary.accept("context " + context.contextLabels().get(MetricsContext.NAMESPACE));
        }

        @Override
        public void init(List<KafkaMetric> metrics) {
            for (KafkaMetric metric : metrics) {
                if (metric.metricName().name().equals("record-send-total")) diary.accept("init has record-send-total");
            }
        }

        @Override
        public void metricChange(KafkaMetric metric) {
            String topic = metric.metricName().tags().get("topic");
            if (topic != null && topics.add(topic)) diary.accept("added " + topic);
        }

        @Override
        public void metricRemoval(KafkaMetric metric) {
            String topic = metric.metricName().tags().get("topic");
            if (topic != null && topics.remove(topic)) diary.accept("removed " + topic);
        }

        @Override
        public void close() {
            diary.accept("reporter closed");
        }
    }
}
