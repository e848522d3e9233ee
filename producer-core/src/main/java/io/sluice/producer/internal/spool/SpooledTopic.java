package io.sluice.producer.internal.spool;

import io.sluice.producer.internal.metadata.TopicMetadata;
import io.sluice.spool.internal.format.PartitionKey;
import io.sluice.spool.internal.log.QueueSize;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The Sender's view of one topic's backlog. It lasts as long as the producer, and its sequence numbers with it. */
final class SpooledTopic {
    final String name;
    final PartitionKey unplacedKey;
    final Map<Integer, SpooledPartition> partitions = new TreeMap<>();
    QueueSize unplaced;

    boolean lacksRoomToPlace;

    /** The smallest batch that the topic has refused for its size. */
    int tooLargeBytes = Integer.MAX_VALUE;

    private final Function<String, TopicMetadata> lookUp;
    private @Nullable TopicMetadata metadata;

    SpooledTopic(String name, Function<String, TopicMetadata> lookUp) {
        this.name = name;
        this.unplacedKey = new PartitionKey(name, PartitionKey.UNPLACED);
        this.unplaced = new QueueSize(unplacedKey, 0, 0, 0, 0);
        this.lookUp = lookUp;
    }

    /** A topic that has been idle gets new metadata. */
    TopicMetadata metadata() {
        if (metadata == null || metadata.queues().isRetired()) metadata = lookUp.apply(name);
        return metadata;
    }

    boolean hasBacklog() {
        return unplaced.records() > 0 || partitions.values().stream().anyMatch(partition -> !partition.isEmpty());
    }

    /** How large to make a batch from smaller ones, or from a part of a larger. */
    int targetBytes(int requestBytes) {
        return Math.min(Math.min(metadata().queues().settings().batchBytes(), requestBytes / 2), tooLargeBytes / 2);
    }
}
