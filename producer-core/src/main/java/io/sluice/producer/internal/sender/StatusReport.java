package io.sluice.producer.internal.sender;

import io.sluice.producer.PartitionStatus;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.accumulator.Batch;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.accumulator.UnroutedRecords;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.metadata.Brokers;
import io.sluice.producer.internal.routing.Routes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Gathers the answer to "why is it stuck?", leaving out what is empty and well. Sender thread only. */
final class StatusReport {
    private final Brokers brokers;
    private final MemoryBudget budget;
    private final long nowNanos;
    private final List<PartitionStatus> statuses = new ArrayList<>();

    StatusReport(Brokers brokers, MemoryBudget budget, long nowNanos) {
        this.brokers = brokers;
        this.budget = budget;
        this.nowNanos = nowNanos;
    }

    void addParked(TopicQueues topic, @Nullable Throwable lastError) {
        UnroutedRecords parking = topic.unrouted();
        if (parking.size() > 0 || topic.hasHaltedWithoutQueue()) {
            statuses.add(new PartitionStatus(
                    new TopicPartition(topic.name(), Routes.ANY_PARTITION),
                    Optional.empty(),
                    parking.size(),
                    budget.heldBytes(parking.account()),
                    0,
                    ageOf(parking.oldestNanos()),
                    Optional.ofNullable(lastError).map(Throwable::getMessage),
                    topic.hasHaltedWithoutQueue()));
        }
    }

    void add(PartitionState lane, @Nullable Throwable lastError) {
        Batch oldest = lane.oldestBatch();
        if (oldest == null && lane.lastError == null && !lane.queue.isHalted()) {
            return;
        }
        long records = lane.queue.queuedRecords();
        for (Batch batch : lane.sequencer.batches()) {
            records += batch.isSettled() ? 0 : batch.recordCount();
        }
        statuses.add(new PartitionStatus(
                lane.queue.partition(),
                Optional.ofNullable(brokers.node(lane.leaderId())),
                records,
                budget.heldBytes(lane.queue.account()),
                lane.sequencer.inFlight(),
                ageOf(oldest == null ? nowNanos : oldest.createdNanos()),
                Optional.ofNullable(lastError).map(Throwable::getMessage),
                lane.queue.isHalted()));
    }

    List<PartitionStatus> sorted() {
        return statuses.stream()
                .sorted(Comparator.comparing(
                                (PartitionStatus status) -> status.partition().topic())
                        .thenComparingInt(status -> status.partition().partition()))
                .toList();
    }

    private Duration ageOf(long sinceNanos) {
        return Duration.ofNanos(Math.max(0, nowNanos - sinceNanos));
    }
}
