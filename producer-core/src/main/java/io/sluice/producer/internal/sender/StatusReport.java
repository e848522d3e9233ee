package io.sluice.producer.internal.sender;

import io.sluice.producer.PartitionStatus;
import io.sluice.producer.PartitionStatus.WaitingFor;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.accumulator.UnassignedRecords;
import io.sluice.producer.internal.connection.BrokerConnection;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.metadata.Brokers;
import io.sluice.producer.internal.routing.Routes;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Answers "why is it stuck?", leaving out what is empty and well. */
public final class StatusReport {
    private final MemoryBudget budget;
    private final Brokers brokers;
    private final PartitionStates partitions;
    private final UnassignedTopics unassigned;
    private final Scheduler scheduler;

    public StatusReport(
            MemoryBudget budget,
            Brokers brokers,
            PartitionStates partitions,
            UnassignedTopics unassigned,
            Scheduler scheduler) {
        this.budget = budget;
        this.brokers = brokers;
        this.partitions = partitions;
        this.unassigned = unassigned;
        this.scheduler = scheduler;
    }

    List<PartitionStatus> of(Collection<TopicQueues> topics, long nowNanos) {
        Map<TopicPartition, PartitionStatus> statuses =
                new TreeMap<>(Comparator.comparing(TopicPartition::topic).thenComparingInt(TopicPartition::partition));
        for (TopicQueues topic : topics) {
            if (topic.unassigned().size() > 0 || topic.hasHaltedWithoutQueue()) {
                add(statuses, ofUnassigned(topic, nowNanos));
            }
            for (PartitionState<?> partition : partitions.of(topic)) {
                PartitionState.Holdings held = partition.holdings(nowNanos);
                if (!partition.isEmpty() || partition.lastError != null || held.isHalted()) {
                    add(statuses, of(partition, held, nowNanos));
                }
            }
            add(statuses, partitions.spool().statusOfUnassigned(topic, unassigned.lastErrorOf(topic)));
        }
        return List.copyOf(statuses.values());
    }

    private static void add(Map<TopicPartition, PartitionStatus> statuses, @Nullable PartitionStatus status) {
        if (status != null) {
            statuses.merge(status.partition(), status, StatusReport::sum);
        }
    }

    private static PartitionStatus sum(PartitionStatus inMemory, PartitionStatus onDisk) {
        return new PartitionStatus(
                onDisk.partition(),
                onDisk.leader(),
                inMemory.queuedRecords() + onDisk.queuedRecords(),
                inMemory.queuedBytes() + onDisk.queuedBytes(),
                inMemory.batchesInFlight() + onDisk.batchesInFlight(),
                Collections.max(List.of(inMemory.oldestRecordAge(), onDisk.oldestRecordAge())),
                onDisk.lastError().or(inMemory::lastError),
                inMemory.halted() || onDisk.halted(),
                onDisk.queuedRecords() > 0 ? onDisk.waitingFor() : inMemory.waitingFor());
    }

    private PartitionStatus ofUnassigned(TopicQueues topic, long nowNanos) {
        UnassignedRecords records = topic.unassigned();
        return new PartitionStatus(
                new TopicPartition(topic.name(), Routes.ANY_PARTITION),
                Optional.empty(),
                records.size(),
                budget.heldBytes(records.account()),
                0,
                Duration.ofNanos(Math.max(0, nowNanos - records.oldestNanos())),
                Optional.ofNullable(unassigned.lastErrorOf(topic)).map(Throwable::getMessage),
                topic.hasHaltedWithoutQueue());
    }

    private PartitionStatus of(PartitionState<?> partition, PartitionState.Holdings held, long nowNanos) {
        return new PartitionStatus(
                partition.name,
                Optional.ofNullable(brokers.node(partition.leaderId())),
                held.records(),
                held.bytes(),
                partition.goesToSpool() ? 0 : partition.sequencer().inFlight(),
                Duration.ofNanos(Math.max(0, held.oldestAgeNanos())),
                Optional.ofNullable(scheduler.lastErrorOf(partition)).map(Throwable::getMessage),
                held.isHalted(),
                waitingFor(partition, nowNanos));
    }

    private static WaitingFor waitingFor(PartitionState<?> partition, long nowNanos) {
        return switch (partition.wait) {
            case NOTHING -> partition.isEmpty() ? WaitingFor.NOTHING : WaitingFor.LINGER; // not visited yet
            case LINGER -> WaitingFor.LINGER;
            case LEADER -> WaitingFor.METADATA;
            case PERMISSION -> WaitingFor.PRODUCER_ID_OR_TRANSACTION;
            case DISK -> WaitingFor.DISK;
            case BACKOFF -> partition.waitsForSlowReplica ? WaitingFor.SLOW_REPLICA : WaitingFor.RETRY;
            case PROGRESS, READY_TO_SEND, TURN ->
                partition.goesToSpool() ? WaitingFor.DISK : waitingAtLeader(partition, nowNanos);
        };
    }

    private static WaitingFor waitingAtLeader(PartitionState<?> partition, long nowNanos) {
        BrokerConnection connection = Objects.requireNonNull(partition.lanes).laneFor(partition, nowNanos).connection;
        if (!connection.isConnected()) {
            return WaitingFor.CONNECTION;
        }
        if (connection.isThrottled(nowNanos)) {
            return WaitingFor.THROTTLE;
        }
        if (partition.waitsForSlowReplica) {
            return WaitingFor.SLOW_REPLICA;
        }
        boolean isOnlyHeldByPacer = partition.wait == PartitionState.WaitReason.TURN
                && partition.sequencer().inFlight() == 0
                && connection.canSend(nowNanos);
        return isOnlyHeldByPacer ? WaitingFor.PACING : WaitingFor.ANSWER;
    }
}
