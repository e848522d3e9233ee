package io.sluice.producer;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Deals each topic's records out in turn, whatever their keys, passing over partitions that have no leader. */
public class RoundRobinPartitioner implements Partitioner {
    private final Map<String, AtomicLong> turns = new ConcurrentHashMap<>();

    public RoundRobinPartitioner() {}

    @Override
    public int partition(
            String topic,
            @Nullable Object key,
            byte @Nullable [] keyBytes,
            @Nullable Object value,
            byte @Nullable [] valueBytes,
            Cluster cluster) {
        List<PartitionInfo> available = cluster.availablePartitionsForTopic(topic);
        List<PartitionInfo> choices = available.isEmpty() ? cluster.partitionsForTopic(topic) : available;
        long turn = turns.computeIfAbsent(topic, unused -> new AtomicLong()).getAndIncrement();
        return choices.get(Math.floorMod(turn, choices.size())).partition();
    }
}
