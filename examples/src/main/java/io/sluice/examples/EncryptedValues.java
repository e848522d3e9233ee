package io.sluice.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.producer.ByteArraySerializer;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.StringSerializer;
import io.sluice.producer.interceptors.TransformInterceptor;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import javax.crypto.KeyGenerator;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Encrypts values in an interceptor, then reads one back with Apache's consumer. Should encryption fail, so does the
 * record: plain text cannot slip through. Keys and headers are not encrypted.
 */
public final class EncryptedValues {
    private EncryptedValues() {}

    public static void main(String[] args) throws GeneralSecurityException {
        KeyGenerator keys = KeyGenerator.getInstance("AES"); // a real program would ask its key store
        keys.init(256);
        AesGcm cipher = new AesGcm(keys.generateKey());

        try (var destination = Destination.of(args, "payments");
                var producer = KafkaProducer.builder(destination.address())
                        .interceptor(new TransformInterceptor<String, byte[]>(cipher::encrypt))
                        .build(new StringSerializer(), new ByteArraySerializer())) {
            RecordMetadata written = producer.send(
                            new ProducerRecord<>("payments", "order-17", "42.50 EUR".getBytes(UTF_8)))
                    .join();

            byte[] stored = valueAt(destination.address(), written);
            System.out.println("The broker holds " + HexFormat.of().formatHex(stored));
            System.out.println("Decrypted: " + new String(cipher.decrypt(stored), UTF_8));
        }
    }

    private static byte[] valueAt(String address, RecordMetadata place) {
        var partition = new TopicPartition(place.topic(), place.partition());
        Map<String, Object> settings = Map.of("bootstrap.servers", address, "fetch.max.wait.ms", 50);
        try (var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.assign(List.of(partition));
            consumer.seek(partition, place.offset());
            var records = consumer.poll(Duration.ofMinutes(1)).records(partition);
            if (records.isEmpty()) throw new IllegalStateException("Could not read " + place + " within a minute");
            return records.get(0).value();
        }
    }
}
