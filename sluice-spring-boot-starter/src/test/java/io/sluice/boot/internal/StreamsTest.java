package io.sluice.boot.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.processor.internals.DefaultKafkaClientSupplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.EnableKafkaStreams;
import org.springframework.kafka.config.StreamsBuilderFactoryBean;
import org.springframework.kafka.config.StreamsBuilderFactoryBeanConfigurer;

class StreamsTest extends BootApplication {
    @TempDir
    Path folder;

    @EnableAutoConfiguration
    @EnableKafkaStreams
    static class Copier {
        @Bean
        KStream<String, String> copy(StreamsBuilder builder) {
            KStream<String, String> orders = builder.stream("orders", Consumed.with(Serdes.String(), Serdes.String()));
            orders.to("copies", Produced.with(Serdes.String(), Serdes.String()));
            return orders;
        }
    }

    @BeforeEach
    void createTopics() {
        broker.createTopic("orders", 1);
        broker.createTopic("copies", 1);
    }

    @Test
    void springsStreamsSupportProducesWithSluice() {
        startCopier(Map.of());

        template().send("orders", "paid");

        broker.awaitRecords("copies", 1);
        assertThat(broker.values("copies")).containsExactly("paid");
        assertThat(streamsUseSluice()).isTrue();
    }

    @Test
    void aSupplierThatTheSettingsNameIsUsed() {
        startCopier(Map.of(), "properties.default.client.supplier=" + DefaultKafkaClientSupplier.class.getName());

        assertThat(streamsUseSluice()).isFalse();
    }

    @Test
    void aSupplierThatTheApplicationSetsIsKept() {
        StreamsBuilderFactoryBeanConfigurer own =
                streams -> streams.setClientSupplier(new DefaultKafkaClientSupplier() {});

        startCopier(Map.of("own", own));

        assertThat(streamsUseSluice()).isFalse();
    }

    @Test
    void aSpoolIsRefusedWithTheReason() {
        Path spool = folder.resolve("spool");

        assertThatThrownBy(() -> startCopier(Map.of(), "properties.producer.spool.dir=" + spool))
                .hasStackTraceContaining("spool.dir cannot be used under Kafka Streams: it commits input offsets");
        assertThat(spool).doesNotExist();
    }

    private void startCopier(Map<String, Object> beans, String... streamsProperties) {
        List<String> properties = new ArrayList<>(List.of("application-id=copier", "state-dir=" + folder));
        properties.addAll(List.of(streamsProperties));
        start(
                Copier.class,
                beans,
                properties.stream().map("spring.kafka.streams."::concat).toArray(String[]::new));
    }

    /** Only Sluice's producer has percentiles among its metrics. */
    private boolean streamsUseSluice() {
        return context.getBean(StreamsBuilderFactoryBean.class).getKafkaStreams().metrics().keySet().stream()
                .anyMatch(name -> name.name().equals("delivery-latency-p99"));
    }
}
