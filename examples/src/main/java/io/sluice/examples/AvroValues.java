package io.sluice.examples;

import io.sluice.producer.KafkaProducer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.SerializationException;
import io.sluice.producer.Serializer;
import io.sluice.producer.StringSerializer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.message.BinaryMessageEncoder;
import org.jspecify.annotations.Nullable;

/**
 * Sends Avro records in the single-object encoding, where each value starts with its schema's fingerprint. A schema
 * registry's own serializer is written for Apache's client, and runs under {@code kafka-adapter}.
 */
public final class AvroValues {
    static final Schema ORDER = SchemaBuilder.record("Order")
            .fields()
            .requiredString("item")
            .requiredInt("quantity")
            .endRecord();

    static final class AvroSerializer implements Serializer<GenericRecord> {
        private final BinaryMessageEncoder<GenericRecord> encoder;

        AvroSerializer(Schema schema) {
            encoder = new BinaryMessageEncoder<>(GenericData.get(), schema);
        }

        @Override
        public byte @Nullable [] serialize(String topic, @Nullable GenericRecord data) {
            if (data == null) return null;
            var bytes = new ByteArrayOutputStream();
            try {
                encoder.encode(data, bytes);
            } catch (IOException e) {
                throw new SerializationException("Cannot write a value for " + topic + " as Avro", e);
            }
            return bytes.toByteArray();
        }
    }

    private AvroValues() {}

    public static void main(String[] args) {
        try (var destination = Destination.of(args, "avro-orders");
                var producer = KafkaProducer.builder(destination.address())
                        .build(new StringSerializer(), new AvroSerializer(ORDER))) {
            GenericRecord order = new GenericRecordBuilder(ORDER)
                    .set("item", "kettle")
                    .set("quantity", 2)
                    .build();
            RecordMetadata written = producer.send(new ProducerRecord<>("avro-orders", "order-1", order))
                    .join();
            System.out.printf("%s is at %s as %d bytes of Avro%n", order, written, written.serializedValueSize());
        }
    }
}
