package io.sluice.broker;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Apache's clients, set to retry quickly. */
final class Apache {
    private Apache() {}

    static KafkaProducer<String, String> producer(MiniBroker broker, Map<String, ?> overrides) {
        return new KafkaProducer<>(settings(broker, overrides), new StringSerializer(), new StringSerializer());
    }

    static KafkaConsumer<String, String> consumer(MiniBroker broker, Map<String, ?> overrides) {
        Map<String, Object> settings = settings(broker, overrides);
        settings.putAll(Map.of("auto.offset.reset", "earliest", "fetch.max.wait.ms", 20));
        return new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
    }

    /** Polls until a record with this value has come, and returns the values up to there. */
    static List<String> pollUpTo(KafkaConsumer<String, String> consumer, String last) {
        List<String> values = new ArrayList<>();
        while (!values.contains(last)) {
            consumer.poll(Duration.ofMillis(50)).forEach(record -> values.add(record.value()));
        }
        return values;
    }

    private static Map<String, Object> settings(MiniBroker broker, Map<String, ?> overrides) {
        Map<String, Object> settings = new HashMap<>(overrides);
        settings.putAll(Map.of(
                "bootstrap.servers", broker.bootstrapServers(), "retry.backoff.ms", 5, "reconnect.backoff.ms", 5));
        return settings;
    }
}
