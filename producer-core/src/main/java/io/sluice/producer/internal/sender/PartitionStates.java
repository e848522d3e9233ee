package io.sluice.producer.internal.sender;

import io.sluice.idempotence.internal.sequence.SequencingRules;
import io.sluice.producer.internal.accumulator.PartitionQueue;
import io.sluice.producer.internal.accumulator.RecordAccumulator;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.metadata.Metadata;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds a partition's lane. A lane lasts as long as the producer, and its sequence numbers with it. */
final class PartitionStates {
    private static final @Nullable PartitionState[] NONE = {};

    private final RecordAccumulator accumulator;
    private final Metadata metadata;
    private final SequencingRules rules;
    private final Map<String, @Nullable PartitionState[]> byTopic = new HashMap<>();
    private long made;

    PartitionStates(RecordAccumulator accumulator, Metadata metadata, SequencingRules rules) {
        this.accumulator = accumulator;
        this.metadata = metadata;
        this.rules = rules;
    }

    PartitionState of(PartitionQueue queue) {
        String topic = queue.partition().topic();
        int partition = queue.partition().partition();
        PartitionState lane = find(topic, partition);
        if (lane == null) {
            lane = new PartitionState(queue, metadata.viewOf(queue.topic()), rules, made++);
            @Nullable PartitionState[] lanes = byTopic.getOrDefault(topic, NONE);
            if (partition >= lanes.length) {
                lanes = Arrays.copyOf(lanes, Math.max(partition + 1, lane.topic.partitionCount()));
                byTopic.put(topic, lanes);
            }
            lanes[partition] = lane;
        }
        return lane;
    }

    @Nullable
    PartitionState find(String topic, int partition) {
        @Nullable PartitionState[] lanes = byTopic.getOrDefault(topic, NONE);
        return partition >= 0 && partition < lanes.length ? lanes[partition] : null;
    }

    List<PartitionState> of(TopicQueues topic) {
        List<PartitionState> lanes = new ArrayList<>();
        for (PartitionQueue queue : topic.queues()) {
            lanes.add(of(queue));
        }
        return lanes;
    }

    /** For rare events only: the Sender's ordinary work never looks at every partition. */
    List<PartitionState> all() {
        List<PartitionState> lanes = new ArrayList<>();
        for (TopicQueues topic : accumulator.topics()) {
            lanes.addAll(of(topic));
        }
        return lanes;
    }
}
