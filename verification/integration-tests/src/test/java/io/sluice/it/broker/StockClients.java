package io.sluice.it.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.realkafka.internal.Await;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Apache's clients, set to be quick in tests. */
record StockClients(Subject subject) {
    KafkaProducer<String, String> producer(Map<String, Object> overrides) {
        return new KafkaProducer<>(settings(Map.of(), overrides), new StringSerializer(), new StringSerializer());
    }

    KafkaConsumer<String, String> consumer(Map<String, Object> overrides) {
        Map<String, Object> quick = Map.of(
                "auto.offset.reset",
                "earliest",
                "enable.auto.commit",
                false,
                "heartbeat.interval.ms",
                50,
                "fetch.max.wait.ms",
                20);
        return new KafkaConsumer<>(settings(quick, overrides), new StringDeserializer(), new StringDeserializer());
    }

    /** Sends the values, with no key, to each partition in turn. */
    void send(String topic, int partitions, String... values) {
        try (KafkaProducer<String, String> producer = producer(Map.of())) {
            for (int i = 0; i < values.length; i++) {
                Await.result(producer.send(new ProducerRecord<>(topic, i % partitions, null, values[i])));
            }
        }
    }

    static List<ConsumerRecord<String, String>> poll(KafkaConsumer<String, String> consumer, int count) {
        List<ConsumerRecord<String, String>> records = new ArrayList<>();
        Await.until(count + " records have come", () -> {
            consumer.poll(Duration.ofMillis(20)).forEach(records::add);
            return records.size() >= count;
        });
        return records;
    }

    static List<String> valuesOf(List<ConsumerRecord<byte[], byte[]>> records) {
        return records.stream().map(record -> new String(record.value(), UTF_8)).toList();
    }

    private Map<String, Object> settings(Map<String, Object> defaults, Map<String, Object> overrides) {
        Map<String, Object> settings = new HashMap<>(defaults);
        settings.put("bootstrap.servers", subject.bootstrapServers());
        settings.put("retry.backoff.ms", 10);
        settings.putAll(overrides);
        return settings;
    }
}
