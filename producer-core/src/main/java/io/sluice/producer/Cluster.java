package io.sluice.producer;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An unchanging picture of the brokers and of the topics that the producer uses. */
public final class Cluster {
    private final @Nullable String clusterId;
    private final List<Node> nodes;
    private final Map<String, List<PartitionInfo>> partitionsByTopic;
    private final Map<String, List<PartitionInfo>> availableByTopic;
    private final Set<String> unauthorizedTopics;
    private final Set<String> internalTopics;
    private final @Nullable Node controller;

    public Cluster(
            @Nullable String clusterId,
            Collection<Node> nodes,
            Collection<PartitionInfo> partitions,
            Set<String> unauthorizedTopics,
            Set<String> internalTopics) {
        this(clusterId, nodes, partitions, unauthorizedTopics, internalTopics, null);
    }

    public Cluster(
            @Nullable String clusterId,
            Collection<Node> nodes,
            Collection<PartitionInfo> partitions,
            Set<String> unauthorizedTopics,
            Set<String> internalTopics,
            @Nullable Node controller) {
        this.clusterId = clusterId;
        this.nodes = List.copyOf(nodes);
        this.partitionsByTopic = byTopic(partitions.stream());
        this.availableByTopic = byTopic(partitions.stream().filter(partition -> partition.leader() != null));
        this.unauthorizedTopics = Set.copyOf(unauthorizedTopics);
        this.internalTopics = Set.copyOf(internalTopics);
        this.controller = controller;
    }

    /** A cluster of which nothing is known. */
    public static Cluster empty() {
        return new Cluster(null, List.of(), List.of(), Set.of(), Set.of());
    }

    private static Map<String, List<PartitionInfo>> byTopic(Stream<PartitionInfo> partitions) {
        return Collections.unmodifiableMap(partitions
                .sorted(Comparator.comparingInt(PartitionInfo::partition))
                .collect(Collectors.groupingBy(PartitionInfo::topic, Collectors.toUnmodifiableList())));
    }

    public @Nullable String clusterId() {
        return clusterId;
    }

    public List<Node> nodes() {
        return nodes;
    }

    public @Nullable Node nodeById(int id) {
        return nodes.stream().filter(node -> node.id() == id).findFirst().orElse(null);
    }

    public @Nullable Node controller() {
        return controller;
    }

    public Set<String> topics() {
        return partitionsByTopic.keySet();
    }

    public Set<String> unauthorizedTopics() {
        return unauthorizedTopics;
    }

    public Set<String> internalTopics() {
        return internalTopics;
    }

    /** All of a topic's partitions, in order; none if the topic is unknown. */
    public List<PartitionInfo> partitionsForTopic(String topic) {
        return partitionsByTopic.getOrDefault(topic, List.of());
    }

    /** Those of a topic's partitions that have a leader, in order. */
    public List<PartitionInfo> availablePartitionsForTopic(String topic) {
        return availableByTopic.getOrDefault(topic, List.of());
    }

    /** How many partitions a topic has, or null if it is unknown. */
    public @Nullable Integer partitionCountForTopic(String topic) {
        List<PartitionInfo> partitions = partitionsByTopic.get(topic);
        return partitions == null ? null : partitions.size();
    }

    /** The partitions that a broker leads. */
    public List<PartitionInfo> partitionsForNode(int nodeId) {
        return availableByTopic.values().stream()
                .flatMap(List::stream)
                .filter(partition -> Objects.requireNonNull(partition.leader()).id() == nodeId)
                .toList();
    }

    /** One partition, or null if it is unknown. */
    public @Nullable PartitionInfo partition(TopicPartition topicPartition) {
        List<PartitionInfo> partitions = partitionsForTopic(topicPartition.topic());
        int wanted = topicPartition.partition();
        if (wanted >= 0 && wanted < partitions.size() && partitions.get(wanted).partition() == wanted) {
            return partitions.get(wanted);
        }
        // Only a cluster built by hand has gaps in its numbering.
        return partitions.stream()
                .filter(info -> info.partition() == wanted)
                .findFirst()
                .orElse(null);
    }

    /** A partition's leader, or null if it has none or is unknown. */
    public @Nullable Node leaderFor(TopicPartition topicPartition) {
        PartitionInfo info = partition(topicPartition);
        return info == null ? null : info.leader();
    }

    @Override
    public String toString() {
        return "Cluster(id = " + clusterId + ", nodes = " + nodes + ", topics = " + topics() + ")";
    }
}
