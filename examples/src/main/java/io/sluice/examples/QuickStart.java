package io.sluice.examples;

import io.sluice.producer.KafkaProducer;
import io.sluice.producer.Producer;
import io.sluice.producer.ProducerConfig;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.StringSerializer;
import java.util.Properties;

/** Sends one record, configured as Apache's producer would be. */
public final class QuickStart {
    private QuickStart() {}

    public static void main(String[] args) {
        try (var destination = Destination.of(args, "greetings")) {
            Properties settings = new Properties();
            settings.put(ProducerConfig.BOOTSTRAP_SERVERS_CONFIG, destination.address());
            settings.put(ProducerConfig.KEY_SERIALIZER_CLASS_CONFIG, StringSerializer.class);
            settings.put(ProducerConfig.VALUE_SERIALIZER_CLASS_CONFIG, StringSerializer.class);

            try (Producer<String, String> producer = new KafkaProducer<>(settings)) {
                RecordMetadata written = producer.send(new ProducerRecord<>("greetings", "en", "Hello"))
                        .join();
                System.out.printf(
                        "Written to %s, partition %d, offset %d%n",
                        written.topic(), written.partition(), written.offset());
            }
        }
    }
}
