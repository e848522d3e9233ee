package io.sluice.kafka;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.PartitionInfo;

/** Translates each topic's partitions once per change of metadata, because Streams asks for them for every record. */
final class PartitionLists {
    /** Beyond this the memory starts afresh, so that topics no longer in use do not pile up. */
    private static final int MOST_TOPICS = 10_000;

    private final Map<String, Translation> byTopic = new ConcurrentHashMap<>();

    @SuppressWarnings("ReferenceEquality") // the core hands out one list until metadata changes
    List<PartitionInfo> translate(List<io.sluice.producer.PartitionInfo> partitions) {
        if (partitions.isEmpty()) return List.of();
        String topic = partitions.get(0).topic();
        Translation known = byTopic.get(topic);
        if (known == null || known.ours != partitions) {
            if (byTopic.size() >= MOST_TOPICS) byTopic.clear();
            known = new Translation(partitions, ApacheValues.of(partitions));
            byTopic.put(topic, known);
        }
        return known.apaches;
    }

    private record Translation(List<io.sluice.producer.PartitionInfo> ours, List<PartitionInfo> apaches) {}
}
