package io.sluice.kafka;

import java.util.Objects;
import org.apache.kafka.clients.producer.Partitioner;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Cluster;
import org.jspecify.annotations.Nullable;

/** Lets the core consult one of Apache's partitioners. */
final class PartitionerBridge implements io.sluice.producer.Partitioner {
    private final Partitioner partitioner;

    /** The core is handed only bytes, but the partitioner is owed the objects too. It runs on the sending thread. */
    @SuppressWarnings("ThreadLocalUsage") // one per producer, as a plug-in may send through another
    private final ThreadLocal<@Nullable ProducerRecord<?, ?>> beingSent = new ThreadLocal<>();

    private volatile @Nullable Translation latest;

    PartitionerBridge(Partitioner partitioner) {
        this.partitioner = partitioner;
    }

    /** Names the record that this thread is about to hand to the core, and null once it has. */
    void nowSending(@Nullable ProducerRecord<?, ?> record) {
        beingSent.set(record);
    }

    @Override
    public int partition(
            String topic,
            @Nullable Object key,
            byte @Nullable [] keyBytes,
            @Nullable Object value,
            byte @Nullable [] valueBytes,
            io.sluice.producer.Cluster cluster) {
        ProducerRecord<?, ?> record = Objects.requireNonNull(beingSent.get());
        Translation known = latest;
        if (known == null || known.ours != cluster) {
            known = new Translation(cluster, ApacheValues.of(cluster));
            latest = known;
        }
        return partitioner.partition(topic, record.key(), keyBytes, record.value(), valueBytes, known.apaches);
    }

    private record Translation(io.sluice.producer.Cluster ours, Cluster apaches) {}
}
