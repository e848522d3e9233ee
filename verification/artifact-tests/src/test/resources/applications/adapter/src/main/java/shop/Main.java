package shop;

import io.sluice.broker.MiniBroker;
import io.sluice.kafka.SluiceProducer;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

public final class Main {
    public static void main(String[] arguments) throws Exception {
        try (MiniBroker broker = MiniBroker.start()) {
            Map<String, Object> settings = Map.of("bootstrap.servers", broker.bootstrapServers());
            try (var producer = new SluiceProducer<>(settings, new StringSerializer(), new StringSerializer())) {
                producer.send(new ProducerRecord<>("orders", "paid")).get();
            }
            System.out.println("stored " + broker.values("orders"));
        }
    }
}
