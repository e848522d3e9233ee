package io.sluice.kafka;

import java.util.Arrays;
import java.util.List;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** Copies Sluice's value types into Apache's of the same name. */
final class ApacheValues {
    private ApacheValues() {}

    static <K, V> ProducerRecord<K, V> of(io.sluice.producer.ProducerRecord<K, V> record) {
        return new ProducerRecord<>(
                record.topic(),
                record.partition(),
                record.timestamp(),
                record.key(),
                record.value(),
                of(record.headers()));
    }

    static RecordHeaders of(io.sluice.producer.Headers headers) {
        RecordHeaders copy = new RecordHeaders();
        for (io.sluice.producer.Header header : headers) copy.add(header.key(), header.value());
        return copy;
    }

    static RecordMetadata of(io.sluice.producer.RecordMetadata metadata) {
        return of(metadata, new TopicPartition(metadata.topic(), metadata.partition()));
    }

    static RecordMetadata of(io.sluice.producer.RecordMetadata ours, TopicPartition partition) {
        return new RecordMetadata(
                partition, ours.offset(), 0, ours.timestamp(), ours.serializedKeySize(), ours.serializedValueSize());
    }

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

    static Node node(io.sluice.producer.Node node) {
        return new Node(node.id(), node.host(), node.port(), node.rack());
    }
}
