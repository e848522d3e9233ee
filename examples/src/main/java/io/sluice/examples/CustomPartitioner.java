package io.sluice.examples;

import io.sluice.producer.Cluster;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.Partitioner;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.StringSerializer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps partition 0 for urgent tickets, and spreads the others over the rest by key. */
public final class CustomPartitioner implements Partitioner {
    @Override
    public int partition(
            String topic,
            @Nullable Object key,
            byte @Nullable [] keyBytes,
            @Nullable Object value,
            byte @Nullable [] valueBytes,
            Cluster cluster) {
        int partitions = cluster.partitionsForTopic(topic).size();
        boolean urgent = key instanceof String ticket && ticket.startsWith("urgent-");
        if (urgent || partitions == 1) return 0;
        return 1 + Math.floorMod(Arrays.hashCode(keyBytes), partitions - 1);
    }

    public static void main(String[] args) {
        try (var destination = Destination.of(args, "tickets");
                var producer = KafkaProducer.builder(destination.address())
                        .partitioner(new CustomPartitioner())
                        .build(new StringSerializer(), new StringSerializer())) {
            for (String ticket : List.of("urgent-1", "routine-2", "routine-3", "urgent-4")) {
                RecordMetadata written = producer.send(new ProducerRecord<>("tickets", ticket, "opened"))
                        .join();
                System.out.println(ticket + " went to partition " + written.partition());
            }
        }
    }
}
