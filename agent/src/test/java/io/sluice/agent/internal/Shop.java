package io.sluice.agent.internal;

import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.kafka.clients.Metadata;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.serialization.StringSerializer;

/** An application that knows only kafka-clients, and links with any release of it. */
public final class Shop implements BiFunction<Map<String, Object>, String, String> {
    /**
     * Takes the cluster's address, codecs separated by commas, and then names and values of settings. Sends a record with
     * each codec, and prints who wrote it.
     */
    public static void main(String[] args) throws Exception {
        for (String codec : args[1].split(",")) {
            Map<String, Object> settings =
                    new HashMap<>(Map.of("bootstrap.servers", args[0], "client.id", "till", "compression.type", codec));
            for (int i = 2; i < args.length; i += 2) settings.put(args[i], args[i + 1]);
            try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
                producer.partitionsFor("orders");
                producer.send(new ProducerRecord<>("orders", codec.repeat(500))).get();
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

    /** Tracing agents read these, and trace nothing if one is null. */
    private static void checkTracersFields(KafkaProducer<?, ?> producer, Map<String, Object> settings) {
        ProducerConfig config = (ProducerConfig) field(producer, "producerConfig");
        if (!config.getList("bootstrap.servers").contains(settings.get("bootstrap.servers"))
                || !field(producer, "clientId").equals(settings.get("client.id"))
                || ((Metadata) field(producer, "metadata")).fetch().nodes().isEmpty()
                || ((Metrics) field(producer, "metrics")).metrics().size() < 10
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
