package io.sluice.producer.internal.sender;

import io.sluice.producer.Reason;
import io.sluice.producer.internal.accumulator.Batch;
import io.sluice.producer.internal.accumulator.BatchPreparer;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.accumulator.UnroutedRecord;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.metadata.Brokers;
import io.sluice.producer.internal.metadata.Metadata;
import io.sluice.producer.internal.metadata.TopicMetadata;
import io.sluice.producer.internal.routing.Routes;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Looks after the records that wait for metadata: asks for it, moves them on when it comes, or fails them. */
final class UnroutedTopics {
    private final Metadata metadata;
    private final Brokers brokers;
    private final Outcomes outcomes;
    private final BatchPreparer preparer;
    private final MemoryBudget budget;
    private final Set<TopicMetadata> topics = new LinkedHashSet<>();
    private long nextExpiryNanos = PartitionState.NEVER;

    UnroutedTopics(Metadata metadata, Brokers brokers, Outcomes outcomes, BatchPreparer preparer, MemoryBudget budget) {
        this.metadata = metadata;
        this.brokers = brokers;
        this.outcomes = outcomes;
        this.preparer = preparer;
        this.budget = budget;
    }

    long nextDeadlineNanos() {
        return nextExpiryNanos;
    }

    void onParked(TopicQueues queues, long nowNanos) {
        RecordFailure terminal = outcomes.terminalFailure();
        if (terminal != null) {
            fail(queues, terminal, nowNanos);
        } else if (queues.unrouted().size() > 0) {
            TopicMetadata topic = metadata.viewOf(queues);
            topics.add(topic);
            nextExpiryNanos = Math.min(nextExpiryNanos, expiryNanos(queues));
            metadata.refresh(topic, nowNanos);
        }
    }

    void onRoutes(TopicMetadata topic, Routes routes, long nowNanos) {
        TopicQueues queues = topic.queues();
        List<Batch> toCompress = new ArrayList<>();
        List<UnroutedRecord> homeless = queues.unrouted().drain(routes, toCompress);
        preparer.compressLater(toCompress);
        budget.assign(queues.unrouted().account(), budget.unrouted());
        if (!homeless.isEmpty()) {
            int count = routes.partitionCount();
            int pinned = queues.settings().keyPartitions();
            String explanation = "the topic has only " + count + (count == 1 ? " partition" : " partitions")
                    + ", numbered from 0" + (pinned > count ? ", and key.partitions is " + pinned : "");
            outcomes.failParked(queues, homeless, new RecordFailure(Reason.UNKNOWN_PARTITION, explanation), nowNanos);
        }
        if (topics.remove(topic) && queues.unrouted().size() > 0) {
            topics.add(topic);
        }
        if (topics.isEmpty()) {
            nextExpiryNanos = PartitionState.NEVER;
        }
    }

    /** The cluster has no metadata for the topic, so its records are shut out of the buffer's reserve. */
    void onTopicUnavailable(TopicQueues queues) {
        budget.assign(queues.unrouted().account(), budget.stalled());
    }

    /** Fails all of a topic's parked records, and returns their number. */
    int fail(TopicQueues queues, RecordFailure failure, long nowNanos) {
        List<UnroutedRecord> records = queues.unrouted().takeToFail(Long.MAX_VALUE);
        outcomes.failParked(queues, records, failure, nowNanos);
        return records.size();
    }

    void advance(long nowNanos) {
        if (nowNanos < nextExpiryNanos) {
            return;
        }
        nextExpiryNanos = PartitionState.NEVER;
        for (TopicMetadata topic : List.copyOf(topics)) {
            TopicQueues queues = topic.queues();
            if (expiryNanos(queues) <= nowNanos) {
                RecordFailure timedOut = Outcomes.timedOut(
                        queues.settings(), "it was waiting for its topic's metadata", lastErrorOf(topic));
                long acceptedByNanos = nowNanos - queues.settings().deliveryTimeoutNanos();
                outcomes.failParked(queues, queues.unrouted().takeToFail(acceptedByNanos), timedOut, nowNanos);
            }
            long expiryNanos = expiryNanos(queues);
            nextExpiryNanos = Math.min(nextExpiryNanos, expiryNanos);
            if (expiryNanos == PartitionState.NEVER) {
                topics.remove(topic);
                budget.assign(queues.unrouted().account(), budget.unrouted());
            }
        }
    }

    @Nullable
    Throwable lastErrorOf(TopicMetadata topic) {
        Throwable connectionFailure = brokers.lastFailure();
        return connectionFailure == null || (brokers.anyIsConnected() && topic.lastError() != null)
                ? topic.lastError()
                : connectionFailure;
    }

    private static long expiryNanos(TopicQueues queues) {
        long oldestNanos = queues.unrouted().oldestNanos();
        return oldestNanos == PartitionState.NEVER
                ? PartitionState.NEVER
                : oldestNanos + queues.settings().deliveryTimeoutNanos();
    }
}
