package io.sluice.broker.internal.cluster;

import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What metadata says about the cluster at one moment. Immutable, so a node can go on serving it when it is stale. */
public record ClusterView(List<NodeView> nodes, List<TopicView> topics) {
    /** A node that is not stopped. */
    public record NodeView(
            int id, String host, int port, @Nullable String rack) {}

    /** A topic and its partitions. */
    public record TopicView(String name, UUID id, List<PartitionView> partitions) {}

    /** Who holds a partition. The leader is -1 while there is none. */
    public record PartitionView(
            int index,
            int leader,
            int leaderEpoch,
            List<Integer> replicas,
            List<Integer> inSync,
            List<Integer> offline) {}
}
