package io.sluice.boot.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.MeterRegistry;
import io.sluice.kafka.SluiceProducerFactory;
import io.sluice.producer.DeadLetter;
import io.sluice.producer.SpoolDelivery;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.LongSerializer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.EventListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.core.ProducerFactory;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;

/** A service that keeps its orders in a spool. */
class SpoolTest extends BootApplication {
    @TempDir
    Path spool;

    @EnableAutoConfiguration
    static class Shop {
        final AtomicInteger delivered = new AtomicInteger();
        final List<DeadLetter> deadLetters = new CopyOnWriteArrayList<>();

        @EventListener
        void onDelivered(SpoolDelivery delivery) {
            delivered.addAndGet(delivery.records());
        }

        @EventListener
        void onDeadLetter(DeadLetter letter) {
            deadLetters.add(letter);
        }
    }

    static class EagerShop extends Shop {
        /** The record reaches Kafka before Spring has looked for listeners. */
        @Bean
        InitializingBean greeting(KafkaTemplate<String, String> template, SluiceProducerFactory<?, ?> factory) {
            return () -> {
                template.send("orders", "opening").join();
                await(() -> factory.spoolStatus().orElseThrow().backlogRecords() == 0);
            };
        }
    }

    @BeforeEach
    void createTopic() {
        broker.createTopic("orders", 1);
    }

    @Test
    void aQuietServiceSendsWhatAllItsTemplatesStoredBeforeARestart() throws Exception {
        broker.node(0).stop();
        startShop();
        var amounts = new KafkaTemplate<String, Long>(factory(), Map.of("value.serializer", LongSerializer.class));
        for (long order = 0; order < 25; order++) {
            template().send("orders", "order " + order);
            amounts.send("orders", order);
        }
        amounts.flush();
        template().flush();
        assertThat(spoolHealth()).containsEntry("backlogRecords", 50L);
        amounts.destroy();
        context.close();
        broker.node(0).start();

        startShop();

        assertThat(context.getBean(MeterRegistry.class)
                        .find("kafka.producer.spool.records")
                        .gauges())
                .isNotEmpty();
        await(() -> shop().delivered.get() == 50);
        assertThat(broker.records("orders")).hasSize(50);
    }

    @Test
    void anUnusableDirectoryStopsTheStart() throws IOException {
        spool = Files.writeString(spool.resolve("file"), "");

        assertThatThrownBy(this::startShop)
                .hasStackTraceContaining("spool.dir")
                .hasStackTraceContaining(spool.toString());
    }

    @Test
    void eventsOfARecordThatABeanSendsWhileStartingAreNotMissed() throws Exception {
        start(EagerShop.class, Map.of(), setting("spool.dir=" + spool));

        await(() -> shop().delivered.get() == 1);
        assertThat(broker.values("orders")).containsExactly("opening");
    }

    @Test
    void healthIsUpInAnOutageUntilTheSpoolIsFull() throws Exception {
        broker.node(0).stop();
        // A check that waited for the cluster would outlast this test.
        startShop(
                "management.health.sluice.timeout=1h",
                setting("spool.max.bytes=65536"),
                setting("max.block.ms=100"),
                setting("buffer.memory=32768"));
        template().send("orders", "first").join();

        assertThat(Boot.CURRENT.health(context).getKey()).isEqualTo("UP");
        assertThat(spoolHealth()).containsEntry("backlogRecords", 1L).containsKey("oldestRecordAgeSeconds");

        while (Boot.CURRENT.health(context).getKey().equals("UP")) {
            template().execute(producer -> producer.send(new ProducerRecord<>("orders", "x".repeat(1_000))));
        }
        assertThat(spoolHealth()).containsEntry("hasRoom", false);

        broker.node(0).start();
        await(() -> Boot.CURRENT.health(context).getKey().equals("UP"));
    }

    @Test
    void deadLettersAreEventsAndStayInTheHealthAcrossARestart() throws Exception {
        broker.createTopic("prices", 1, Map.of("cleanup.policy", "compact"));
        startShop();

        template().send("prices", "no key").join();

        await(() -> !shop().deadLetters.isEmpty());
        assertThat(shop().deadLetters.get(0).record().value()).asString(UTF_8).isEqualTo("no key");
        context.close();
        startShop();
        assertThat(spoolHealth()).containsEntry("deadLetters", 1L);
    }

    @Test
    void springLearnsThatItsDeadLetterTopicRefusedARecord() {
        broker.createTopic("orders-dlt", 1, Map.of("cleanup.policy", "compact"));
        startShop();
        var recoverer =
                new DeadLetterPublishingRecoverer(template(), (record, cause) -> new TopicPartition("orders-dlt", 0));
        var poison = new ConsumerRecord<String, String>("orders", 0, 0, null, "poison");

        // Spring commits the record's offset unless this throws.
        assertThatThrownBy(() -> recoverer.accept(poison, new IllegalStateException("cannot parse")))
                .hasStackTraceContaining("InvalidRecordException");
    }

    @Test
    void turningTheStarterOffOverWaitingRecordsIsAnError() {
        broker.node(0).stop();
        startShop();
        template().send("orders", "left behind").join();
        context.close();
        PrintStream console = System.err;
        var log = new ByteArrayOutputStream();

        System.setErr(new PrintStream(log, true, UTF_8));
        try {
            startShop("sluice.enabled=false");
        } finally {
            System.setErr(console);
        }

        assertThat(log.toString(UTF_8))
                .containsPattern("ERROR.*1 records in " + spool + " have not reached Kafka.*sluice spool drain");
    }

    private void startShop(String... properties) {
        List<String> all = new ArrayList<>(List.of(properties));
        all.add(setting("spool.dir=" + spool));
        start(Shop.class, Map.of(), all.toArray(String[]::new));
    }

    private static String setting(String producerSetting) {
        return "spring.kafka.producer.properties." + producerSetting;
    }

    private Shop shop() {
        return context.getBean(Shop.class);
    }

    @SuppressWarnings("unchecked") // the copy gets its own serializer
    private <V> ProducerFactory<String, V> factory() {
        return context.getBean(ProducerFactory.class);
    }

    @SuppressWarnings("unchecked") // details are maps by name
    private Map<String, Object> spoolHealth() {
        var ofFactory =
                (Map<String, Object>) Boot.CURRENT.health(context).getValue().get("kafkaProducerFactory");
        return (Map<String, Object>) ofFactory.get("spool");
    }
}
