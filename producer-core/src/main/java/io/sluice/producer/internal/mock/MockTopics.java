package io.sluice.producer.internal.mock;

import io.sluice.producer.Node;
import io.sluice.producer.PartitionInfo;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.routing.Murmur2;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Partition counts and next offsets. A topic that was not created has one partition. Guarded by the mock's lock. */
public final class MockTopics {
    /** The one broker, whose name resolves nowhere. */
    public static final Node BROKER = new Node(0, "mock.invalid", 9092);

    private static final int MAX_PARTITIONS = 100_000;

    private final Map<String, Integer> partitionCounts = new HashMap<>();
    private final Map<TopicPartition, Long> recordsWritten = new HashMap<>();

    public void create(String topic, int partitions) {
        if (partitions < 1 || partitions > MAX_PARTITIONS) {
            throw new IllegalArgumentException(
                    "A topic cannot have " + partitions + " partitions; give 1 to " + MAX_PARTITIONS);
        }
        partitionCounts.put(topic, partitions);
    }

    public int partitionCount(String topic) {
        return partitionCounts.getOrDefault(topic, 1);
    }

    /** A key goes where the real producer would put it. Records without one all go to partition 0. */
    public TopicPartition place(String topic, @Nullable Integer requested, byte @Nullable [] key) {
        if (requested != null) {
            return new TopicPartition(topic, requested);
        }
        return new TopicPartition(topic, key == null ? 0 : Murmur2.partition(Murmur2.hash(key), partitionCount(topic)));
    }

    public long takeOffset(TopicPartition partition) {
        return recordsWritten.merge(partition, 1L, Long::sum) - 1;
    }

    public List<PartitionInfo> describe(String topic) {
        Node[] replicas = {BROKER};
        return IntStream.range(0, partitionCount(topic))
                .mapToObj(partition -> new PartitionInfo(topic, partition, BROKER, replicas, replicas))
                .toList();
    }
}
