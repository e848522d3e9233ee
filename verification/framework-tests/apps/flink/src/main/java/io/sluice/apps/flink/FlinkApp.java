package io.sluice.apps.flink;

import java.util.Properties;
import org.apache.flink.connector.kafka.sink.internal.FlinkKafkaInternalProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Writes a transaction with one producer and commits it with another, as Flink's sink does after a failure. */
public final class FlinkApp {
    private FlinkApp() {}

    /** Takes the cluster's address and a topic. */
    public static void main(String[] args) {
        Properties settings = new Properties();
        settings.put("bootstrap.servers", args[0]);
        settings.put("key.serializer", StringSerializer.class);
        settings.put("value.serializer", StringSerializer.class);
        try (var writer = new FlinkKafkaInternalProducer<String, String>(settings, "checkpoint-1");
                var committer = new FlinkKafkaInternalProducer<String, String>(settings, "checkpoint-1")) {
            writer.initTransactions();
            writer.beginTransaction();
            writer.send(new ProducerRecord<>(args[1], "one"));
            writer.flush();
            committer.resumeTransaction(writer.getProducerId(), writer.getEpoch());
            committer.commitTransaction();
        }
    }
}
