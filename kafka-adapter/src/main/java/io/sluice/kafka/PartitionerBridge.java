package io.sluice.kafka;

import java.util.Map;
import org.apache.kafka.clients.producer.Partitioner;
import org.apache.kafka.common.Cluster;
import org.jspecify.annotations.Nullable;

/** Lets the core consult one of Apache's partitioners. */
final class PartitionerBridge implements io.sluice.producer.Partitioner {
    private final Partitioner partitioner;
    private final boolean owned;

    private volatile @Nullable Translation latest;

    /** The adapter closes its plug-ins itself, in Apache's order, so there the bridge does not own the partitioner. */
    PartitionerBridge(Partitioner partitioner, boolean owned) {
        this.partitioner = partitioner;
        this.owned = owned;
    }

    @Override
    public void configure(Map<String, ?> configs) {
        partitioner.configure(configs);
    }

    @Override
    public int partition(
            String topic,
            @Nullable Object key,
            byte @Nullable [] keyBytes,
            @Nullable Object value,
            byte @Nullable [] valueBytes,
            io.sluice.producer.Cluster cluster) {
        Translation known = latest;
        if (known == null || known.ours != cluster) {
            known = new Translation(cluster, ApacheValues.of(cluster));
            latest = known;
        }
        return partitioner.partition(topic, key, keyBytes, value, valueBytes, known.apaches);
    }

    @Override
    public void close() {
        if (owned) partitioner.close();
    }

    private record Translation(io.sluice.producer.Cluster ours, Cluster apaches) {}
}
