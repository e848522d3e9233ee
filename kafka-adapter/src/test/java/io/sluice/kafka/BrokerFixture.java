package io.sluice.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.broker.MiniBroker;
import io.sluice.broker.MiniBrokerBuilder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** A mini-broker with the topic {@code orders}, and producers that are closed after each test. */
@Timeout(120)
abstract class BrokerFixture {
    MiniBroker broker;
    private final List<SluiceProducer<?, ?>> producers = new ArrayList<>();

    MiniBrokerBuilder plan() {
        return MiniBroker.builder();
    }

    @BeforeEach
    void startBroker() {
        broker = plan().autoCreateTopics(false).start();
        broker.createTopic("orders", 1);
    }

    @AfterEach
    void stopAll() {
        producers.forEach(producer -> producer.close(Duration.ZERO));
        broker.close();
    }

    SluiceProducer<String, String> producer(Object... settingPairs) {
        var producer = new SluiceProducer<String, String>(settings(settingPairs));
        producers.add(producer);
        return producer;
    }

    Map<String, Object> settings(Object... pairs) {
        Map<String, Object> settings = new HashMap<>();
        settings.put("bootstrap.servers", List.of(broker.bootstrapServers()));
        settings.put("key.serializer", StringSerializer.class);
        settings.put("value.serializer", StringSerializer.class);
        for (int i = 0; i < pairs.length; i += 2) settings.put((String) pairs[i], pairs[i + 1]);
        return settings;
    }

    static ProducerRecord<String, String> order(String value) {
        return new ProducerRecord<>("orders", value);
    }

    /** The sum over all tags. */
    static double metric(SluiceProducer<?, ?> producer, String group, String name) {
        return producer.metrics().entrySet().stream()
                .filter(metric -> metric.getKey().group().equals(group)
                        && metric.getKey().name().equals(name))
                .mapToDouble(metric -> (Double) metric.getValue().metricValue())
                .sum();
    }

    static Throwable failureOf(Future<?> future) {
        Throwable thrown = catchThrowable(future::get);
        assertThat(thrown).isInstanceOf(ExecutionException.class);
        return thrown.getCause();
    }
}
