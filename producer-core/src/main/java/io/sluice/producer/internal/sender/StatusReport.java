package io.sluice.producer.internal.sender;

import io.sluice.producer.PartitionStatus;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.accumulator.ProducerBatch;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.accumulator.UnroutedRecords;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.metadata.Brokers;
import io.sluice.producer.internal.routing.Routes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Answers "why is it stuck?", leaving out what is empty and well. */
public final class StatusReport {
    private final MemoryBudget budget;
    private final Brokers brokers;
    private final PartitionStates partitions;
    private final UnroutedTopics unrouted;
    private final Scheduler scheduler;

    public StatusReport(
            MemoryBudget budget,
            Brokers brokers,
            PartitionStates partitions,
            UnroutedTopics unrouted,
            Scheduler scheduler) {
        this.budget = budget;
        this.brokers = brokers;
        this.partitions = partitions;
        this.unrouted = unrouted;
        this.scheduler = scheduler;
    }

    List<PartitionStatus> of(Collection<TopicQueues> topics, long nowNanos) {
        List<PartitionStatus> statuses = new ArrayList<>();
        for (TopicQueues topic : topics) {
            if (topic.unrouted().size() > 0 || topic.hasHaltedWithoutQueue()) {
                statuses.add(ofUnrouted(topic, nowNanos));
            }
            for (PartitionState partition : partitions.getOrAdd(topic)) {
                if (partition.oldestBatch() != null || partition.lastError != null || partition.queue.isHalted()) {
                    statuses.add(of(partition, nowNanos));
                }
            }
        }
        statuses.sort(Comparator.comparing(
                        (PartitionStatus status) -> status.partition().topic())
                .thenComparingInt(status -> status.partition().partition()));
        return List.copyOf(statuses);
    }

    private PartitionStatus ofUnrouted(TopicQueues topic, long nowNanos) {
        UnroutedRecords records = topic.unrouted();
        return new PartitionStatus(
                new TopicPartition(topic.name(), Routes.ANY_PARTITION),
                Optional.empty(),
                records.size(),
                budget.heldBytes(records.account()),
                0,
                Duration.ofNanos(Math.max(0, nowNanos - records.oldestNanos())),
                Optional.ofNullable(unrouted.lastErrorOf(topic)).map(Throwable::getMessage),
                topic.hasHaltedWithoutQueue());
    }

    private PartitionStatus of(PartitionState partition, long nowNanos) {
        long records = partition.queue.queuedRecords();
        for (ProducerBatch batch : partition.sequencer.batches()) {
            records += batch.isSettled() ? 0 : batch.recordCount();
        }
        ProducerBatch oldest = partition.oldestBatch();
        return new PartitionStatus(
                partition.queue.partition(),
                Optional.ofNullable(brokers.node(partition.leaderId())),
                records,
                budget.heldBytes(partition.queue.account()),
                partition.sequencer.inFlight(),
                Duration.ofNanos(oldest == null ? 0 : Math.max(0, nowNanos - oldest.createdNanos())),
                Optional.ofNullable(scheduler.lastErrorOf(partition)).map(Throwable::getMessage),
                partition.queue.isHalted());
    }
}
