package io.sluice.producer.internal.spool;

import io.sluice.producer.PartitionStatus;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.metadata.Brokers;
import io.sluice.producer.internal.metadata.TopicMetadata;
import io.sluice.spool.internal.log.QueueSize;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The spool's part of the answer to "why is it stuck?". */
record BacklogStatus(Brokers brokers, @Nullable Throwable idError, long nowMillis) {
    /** One status per partition, which counts its records in memory and those on disk. */
    List<PartitionStatus> merge(List<PartitionStatus> inMemory, Backlogs backlogs) {
        Map<TopicPartition, PartitionStatus> statuses =
                new TreeMap<>(Comparator.comparing(TopicPartition::topic).thenComparingInt(TopicPartition::partition));
        for (PartitionStatus status : inMemory) statuses.put(status.partition(), status);
        for (SpooledTopic topic : backlogs.topics()) {
            if (topic.unplaced.records() > 0) add(statuses, topic, topic.unplaced, null);
            for (SpooledPartition partition : topic.partitions.values()) {
                if (partition.backlog.records() > 0) add(statuses, topic, partition.backlog, partition);
            }
        }
        return List.copyOf(statuses.values());
    }

    private void add(
            Map<TopicPartition, PartitionStatus> statuses,
            SpooledTopic topic,
            QueueSize size,
            @Nullable SpooledPartition partition) {
        TopicPartition name = new TopicPartition(topic.name, size.key().partition());
        int leaderId = partition == null ? -1 : topic.metadata().leaderId(name.partition());
        PartitionStatus unstored = statuses.get(name);
        Optional<String> error = Optional.ofNullable(lastError(topic, partition, brokers.broker(leaderId)));
        statuses.put(
                name,
                new PartitionStatus(
                        name,
                        Optional.ofNullable(brokers.node(leaderId)),
                        size.records() + (unstored == null ? 0 : unstored.queuedRecords()),
                        size.bytes() + (unstored == null ? 0 : unstored.queuedBytes()),
                        partition == null ? 0 : partition.sequencer.inFlight(),
                        Duration.ofMillis(Math.max(0, nowMillis - size.oldestMillis())),
                        unstored == null ? error : error.or(unstored::lastError),
                        false));
    }

    private @Nullable String lastError(
            SpooledTopic topic, @Nullable SpooledPartition partition, @Nullable Broker leader) {
        TopicMetadata metadata = topic.metadata();
        Throwable cause = leader == null ? null : leader.connection().lastFailure();
        if (cause == null && partition != null) cause = partition.lastError;
        if (cause == null && brokers.anyIsConnected()) cause = metadata.lastError();
        if (cause == null && leader == null) cause = brokers.lastFailure();
        if (cause == null) cause = idError;
        if (cause != null) return cause.getMessage();
        if (partition == null && topic.lacksRoomToPlace) {
            return "the spool has no room to move these records to their partitions";
        }
        boolean isMissing = partition != null
                && metadata.partitionCount() > 0
                && partition.key.partition() >= metadata.partitionCount();
        return isMissing ? "the topic has no such partition" : null;
    }
}
