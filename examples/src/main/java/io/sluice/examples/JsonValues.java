package io.sluice.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.sluice.producer.Headers;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.SerializationException;
import io.sluice.producer.Serializer;
import io.sluice.producer.StringSerializer;
import org.jspecify.annotations.Nullable;

/** Sends objects as JSON, with a serializer that also labels each record with a header. */
public final class JsonValues {
    public record Order(String id, String item, int quantity) {}

    static final class JsonSerializer<T> implements Serializer<T> {
        private final ObjectMapper json = new ObjectMapper();

        @Override
        public byte @Nullable [] serialize(String topic, @Nullable T data) {
            try {
                return data == null ? null : json.writeValueAsBytes(data); // null stays a tombstone
            } catch (JsonProcessingException e) {
                throw new SerializationException("Cannot write a value for " + topic + " as JSON", e);
            }
        }

        @Override
        public byte @Nullable [] serialize(String topic, Headers headers, @Nullable T data) {
            headers.add("content-type", "application/json".getBytes(UTF_8));
            return serialize(topic, data);
        }
    }

    private JsonValues() {}

    public static void main(String[] args) {
        try (var destination = Destination.of(args, "json-orders");
                var producer = KafkaProducer.builder(destination.address())
                        .build(new StringSerializer(), new JsonSerializer<Order>())) {
            Order order = new Order("order-1", "kettle", 2);
            RecordMetadata written = producer.send(new ProducerRecord<>("json-orders", order.id(), order))
                    .join();
            System.out.printf("%s is at %s as %d bytes of JSON%n", order, written, written.serializedValueSize());
        }
    }
}
