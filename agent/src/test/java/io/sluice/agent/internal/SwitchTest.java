package io.sluice.agent.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.broker.MiniBroker;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Future;
import javax.management.ObjectName;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.security.authenticator.SaslClientCallbackHandler;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which producers are switched, which stay Apache's, and the one line that says so. */
class SwitchTest extends AgentFixture {
    private static final String KEEPING = "Keeping Apache's producer for till: ";

    @Test
    void everyPublicConstructorSwitchesAndLogsOneLine() throws Exception {
        Properties properties = new Properties();
        properties.putAll(settings());

        assertSwitched(new KafkaProducer<>(settings()));
        assertSwitched(new KafkaProducer<>(properties));
        assertSwitched(new KafkaProducer<>(settings(), new StringSerializer(), new StringSerializer()));
        assertSwitched(new KafkaProducer<>(properties, new StringSerializer(), new StringSerializer()));

        assertThat(broker.values("orders")).hasSize(4);
        assertThat(agentLines()).hasSize(4).containsOnly("INFO Switched till to Sluice");
        assertThat(log()).doesNotContain("ProducerConfig values");
    }

    @Test
    void failuresAreInApachesClasses() {
        var producer = new KafkaProducer<String, String>(settings("max.request.size", 1000));
        assertThat(Shop.writerOf(producer)).isEqualTo("sluice");

        assertThatThrownBy(producer.send(new ProducerRecord<>("orders", "z".repeat(2000)))::get)
                .hasCauseInstanceOf(RecordTooLargeException.class);
        producer.close();
        assertThatThrownBy(() -> producer.send(new ProducerRecord<>("orders", "late")))
                .isInstanceOf(IllegalStateException.class);
    }

    @Test
    void aSubclassKeepsItsOverrides() throws Exception {
        assertSwitched(new Stamping(settings()));

        assertThat(broker.records("orders").get(0).headerText("stamp")).isEqualTo("");
    }

    @Test
    void sluicesStockInterceptorsCanBeNamed() throws Exception {
        assertSwitched(new KafkaProducer<>(
                settings("interceptor.classes", "io.sluice.producer.interceptors.UniqueIdInterceptor")));

        assertThat(broker.records("orders").get(0).headerText("record-id")).isNotEmpty();
    }

    @Test
    void aLoginThatApachesClassesRunIsCarriedBySluice() throws Exception {
        try (MiniBroker guarded = MiniBroker.builder()
                        .sasl("PLAIN")
                        .user("till", "secret")
                        .start();
                var producer = new KafkaProducer<String, String>(settings(
                        "bootstrap.servers",
                        guarded.bootstrapServers(),
                        "security.protocol",
                        "SASL_PLAINTEXT",
                        "sasl.mechanism",
                        "PLAIN",
                        "sasl.client.callback.handler.class",
                        SaslClientCallbackHandler.class.getName(),
                        "sasl.jaas.config",
                        PlainLoginModule.class.getName() + " required username=till password=secret;"))) {
            producer.send(new ProducerRecord<>("orders", "paid")).get();

            assertThat(Shop.writerOf(producer)).isEqualTo("sluice");
            assertThat(guarded.values("orders")).containsExactly("paid");
        }
        assertThat(log()).doesNotContain("secret");
    }

    @ParameterizedTest
    @ValueSource(strings = {"false", " FALSE "})
    void oneProducerOptsOutAndTheNextIsStillSwitched(String value) throws Exception {
        assertKept(new KafkaProducer<>(settings("sluice.enabled", value)));
        assertSwitched(new KafkaProducer<>(settings("sluice.enabled", true)));

        assertThat(agentLines())
                .containsExactly("INFO " + KEEPING + "sluice.enabled is false", "INFO Switched till to Sluice");
        assertThat(log()).doesNotContain("WARN");
    }

    @Test
    void anOptOutThatIsNeitherTrueNorFalseIsNotGuessedAt() throws Exception {
        assertKept(new KafkaProducer<>(settings("sluice.enabled", "off")));

        assertThat(agentLines()).containsExactly("WARN " + KEEPING + "sluice.enabled is off; give true or false");
    }

    @Test
    void aSettingThatSluiceRefusesLeavesApachesProducerWithOpenSerializers() throws Exception {
        ClosingSerializer serializer = new ClosingSerializer();

        var producer = new KafkaProducer<>(
                settings("transaction.two.phase.commit.enable", true), new StringSerializer(), serializer);

        assertThat(serializer.closes).isZero();
        assertKept(producer);
        assertThat(serializer.closes).isOne();
        assertThat(agentLines())
                .singleElement()
                .asString()
                .startsWith("WARN " + KEEPING)
                .contains("transaction.two.phase.commit.enable");
    }

    @Test
    void aSwitchedProducerClosesItsSerializersOnce() throws Exception {
        ClosingSerializer serializer = new ClosingSerializer();

        assertSwitched(new KafkaProducer<>(settings(), new StringSerializer(), serializer));

        assertThat(serializer.closes).isOne();
    }

    @Test
    void aSettingThatIsWrongForBothThrowsWhatTheApplicationExpects() {
        assertThatThrownBy(() -> new KafkaProducer<>(settings("acks", "most")))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("acks");
    }

    @Test
    void aSubclassThatReachesIntoApachesFieldsFindsThemFilled() throws Exception {
        Prying producer = new Prying(settings());

        assertThat(producer.sender()).isNotNull();
        assertKept(producer);
        assertThat(agentLines())
                .containsExactly("WARN " + KEEPING + Prying.class.getName()
                        + " seems to reach into KafkaProducer's private field sender");
    }

    @Test
    void aProducerThatAsksForASpoolDoesNotFallBack(@TempDir Path spool) {
        assertThatThrownBy(() -> new Prying(settings("spool.dir", spool.toString())))
                .isInstanceOf(KafkaException.class)
                .hasMessageContainingAll("spool.dir asks for a spool", "private field sender");
    }

    @Test
    void theReleaseShowsInTheManifestTheLogAndAMetric() throws Exception {
        var producer = new KafkaProducer<String, String>(settings());

        assertThat(RELEASE).matches("\\d+\\.\\d+\\.\\d+.*");
        assertThat(log()).contains("Switched till to Sluice " + RELEASE);
        var release = new ObjectName("kafka.producer:type=producer-sluice-metrics,client-id=till,release=" + RELEASE);
        assertThat(ManagementFactory.getPlatformMBeanServer().getAttribute(release, "info"))
                .isEqualTo(1.0);
        assertSwitched(producer);
    }

    @Test
    void aWrapperThatReachesIntoApachesFieldsFindsThemFilled() throws Exception {
        PryingWrapper wrapper = new PryingWrapper(settings());

        assertThat(wrapper.accumulator()).isNotNull();
        assertKept(wrapper.producer);
        assertThat(agentLines()).singleElement().asString().endsWith("private field accumulator");
    }

    @Test
    void aClientIdCannotBreakTheLine() throws Exception {
        assertSwitched(new KafkaProducer<>(settings("client.id", "till\r\nERROR {}")));

        assertThat(agentLines()).containsExactly("INFO Switched till  ERROR {} to Sluice");
    }

    private void assertSwitched(KafkaProducer<String, String> producer) throws Exception {
        assertThat(sendAndClose(producer)).isEqualTo("sluice");
    }

    private void assertKept(KafkaProducer<String, String> producer) throws Exception {
        assertThat(sendAndClose(producer)).startsWith("4.");
    }

    private String sendAndClose(KafkaProducer<String, String> producer) throws Exception {
        try (producer) {
            long offset =
                    producer.send(new ProducerRecord<>("orders", "paid")).get().offset();
            List<String> written = broker.values("orders");
            assertThat(written).hasSize((int) offset + 1).endsWith("paid");
            return Shop.writerOf(producer);
        }
    }

    private static final class ClosingSerializer extends StringSerializer {
        volatile int closes;

        @Override
        public void close() {
            closes++;
        }
    }

    private static final class Stamping extends KafkaProducer<String, String> {
        Stamping(Map<String, Object> settings) {
            super(settings);
        }

        @Override
        public Future<RecordMetadata> send(ProducerRecord<String, String> record, Callback callback) {
            record.headers().add("stamp", new byte[0]);
            return super.send(record, callback);
        }
    }

    private static final class Prying extends KafkaProducer<String, String> {
        Prying(Map<String, Object> settings) {
            super(settings);
        }

        Object sender() throws ReflectiveOperationException {
            Field field = KafkaProducer.class.getDeclaredField("sender");
            field.setAccessible(true);
            return field.get(this);
        }
    }

    private static final class PryingWrapper {
        final KafkaProducer<String, String> producer;

        PryingWrapper(Map<String, Object> settings) {
            producer = new KafkaProducer<>(settings);
        }

        Object accumulator() throws ReflectiveOperationException {
            Field field = KafkaProducer.class.getDeclaredField("accumulator");
            field.setAccessible(true);
            return field.get(producer);
        }
    }
}
