package io.sluice.broker.internal.cluster;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.cluster.ClusterView.PartitionView;
import io.sluice.broker.internal.cluster.ClusterView.TopicView;
import io.sluice.broker.internal.log.TopicConfig;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;

/** A topic. Deleting it and creating it again gives another object, with a new id. */
public final class Topic {
    final List<Partition> partitions = new ArrayList<>();

    private final String name;
    private final UUID id;
    private TopicConfig config;

    Topic(String name, UUID id, TopicConfig config) {
        this.name = name;
        this.id = id;
        this.config = config;
    }

    public String name() {
        return name;
    }

    public UUID id() {
        return id;
    }

    public TopicConfig config() {
        return config;
    }

    public void configure(TopicConfig newConfig) {
        config = newConfig;
        partitions.forEach(Partition::onConfigChange);
    }

    public List<Partition> partitions() {
        return Collections.unmodifiableList(partitions);
    }

    public Partition partition(int index) {
        if (index < 0 || index >= partitions.size()) {
            throw new Refusal(
                    ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
                    "Topic " + name + " has no partition " + index + "; it has " + partitions.size());
        }
        return partitions.get(index);
    }

    public int replicationFactor() {
        return partitions.get(0).replicas.size();
    }

    public TopicView view() {
        List<PartitionView> views = new ArrayList<>(partitions.size());
        partitions.forEach(partition -> views.add(partition.view()));
        return new TopicView(name, id, views);
    }
}
