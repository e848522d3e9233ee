package io.sluice.agent.internal;

import java.lang.reflect.Field;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;

/** An application that knows only kafka-clients, and links with any release of it. */
public final class Shop implements BiFunction<Map<String, Object>, String, String> {
    /** Takes the cluster's address, then codecs. Sends a record with each, and prints who wrote it. */
    public static void main(String[] args) {
        for (int i = 1; i < args.length; i++) {
            Map<String, Object> settings =
                    Map.of("bootstrap.servers", args[0], "client.id", "till", "compression.type", args[i]);
            try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
                producer.send(new ProducerRecord<>("orders", args[i].repeat(500)));
                System.out.println("written by " + writerOf(producer));
            }
        }
    }

    /** Aborts one transaction, commits the value with an offset in another, and returns who wrote them. */
    @Override
    @SuppressWarnings("removal") // there is no consumer to take the group's metadata from
    public String apply(Map<String, Object> settings, String value) {
        try (var producer = new KafkaProducer<String, String>(settings)) {
            int partition = producer.partitionsFor("orders").get(0).partition();
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>("orders", partition, "key", "cancelled"));
            producer.flush();
            producer.abortTransaction();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>("orders", partition, "key", value));
            producer.sendOffsetsToTransaction(
                    Map.of(new TopicPartition("orders", partition), new OffsetAndMetadata(7)),
                    new ConsumerGroupMetadata(value));
            producer.commitTransaction();
            checkTracersFields(producer, settings);
            return writerOf(producer);
        }
    }

    /** OpenTelemetry's agent reads these in each send, and traces nothing if one is null. */
    private static void checkTracersFields(KafkaProducer<?, ?> producer, Map<String, Object> settings) {
        ProducerConfig config = (ProducerConfig) field(producer, "producerConfig");
        if (!config.getList("bootstrap.servers").contains(settings.get("bootstrap.servers"))
                || !field(producer, "clientId").equals(settings.get("client.id"))
                || field(producer, "apiVersions") == null) {
            throw new AssertionError("A tracer would be misled");
        }
    }

    private static Object field(KafkaProducer<?, ?> producer, String name) {
        try {
            Field field = KafkaProducer.class.getDeclaredField(name);
            field.setAccessible(true);
            return field.get(producer);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    /** The version that the producer reports: "sluice", or that of kafka-clients. */
    static String writerOf(Producer<?, ?> producer) {
        return producer.metrics().values().stream()
                .filter(metric -> metric.metricName().name().equals("version"))
                .map(metric -> (String) metric.metricValue())
                .findAny()
                .orElseThrow();
    }
}
