package io.sluice.kafka;

import java.util.Arrays;
import java.util.List;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.PartitionInfo;
import org.jspecify.annotations.Nullable;

/** Copies Sluice's value types into Apache's of the same name. */
final class ApacheValues {
    private ApacheValues() {}

    static Cluster of(io.sluice.producer.Cluster cluster) {
        return new Cluster(
                cluster.clusterId(),
                cluster.nodes().stream().map(ApacheValues::node).toList(),
                cluster.topics().stream()
                        .flatMap(topic -> of(cluster.partitionsForTopic(topic)).stream())
                        .toList(),
                cluster.unauthorizedTopics(),
                cluster.internalTopics(),
                nodeOrNull(cluster.controller()));
    }

    static List<PartitionInfo> of(List<io.sluice.producer.PartitionInfo> partitions) {
        return partitions.stream()
                .map(info -> new PartitionInfo(
                        info.topic(),
                        info.partition(),
                        nodeOrNull(info.leader()),
                        nodes(info.replicas()),
                        nodes(info.inSyncReplicas()),
                        nodes(info.offlineReplicas())))
                .toList();
    }

    private static Node[] nodes(io.sluice.producer.Node[] nodes) {
        return Arrays.stream(nodes).map(ApacheValues::node).toArray(Node[]::new);
    }

    private static @Nullable Node nodeOrNull(io.sluice.producer.@Nullable Node node) {
        return node == null ? null : node(node);
    }

    private static Node node(io.sluice.producer.Node node) {
        return new Node(node.id(), node.host(), node.port(), node.rack());
    }
}
