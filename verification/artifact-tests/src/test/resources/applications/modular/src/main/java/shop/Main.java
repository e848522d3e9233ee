package shop;

import io.sluice.producer.KafkaProducer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.StringSerializer;
import java.util.Map;

/** Takes an address and codecs, and sends one record with each codec. */
public final class Main {
    public static void main(String[] arguments) {
        for (int i = 1; i < arguments.length; i++) {
            Map<String, Object> settings = Map.of("bootstrap.servers", arguments[0], "compression.type", arguments[i]);
            try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
                producer.send(new ProducerRecord<>("orders", arguments[i].repeat(100)))
                        .join();
            }
        }
    }
}
