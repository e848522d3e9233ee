package io.sluice.producer.internal.sender;

import io.sluice.producer.Reason;
import io.sluice.producer.internal.accumulator.RecordAccumulator;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.accumulator.UnassignedRun;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.config.BatchSettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.metadata.Brokers;
import io.sluice.producer.internal.metadata.Metadata;
import io.sluice.producer.internal.routing.Routes;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Looks after the records that wait for metadata: asks for it, has them moved on when it comes, or fails them. */
public final class UnassignedTopics {
    /** How long a record waits for its partition to be added: {@code max.block.ms}, as Apache's {@code send} does. */
    private final long partitionWaitNanos;

    private final Mailbox mailbox;
    private final MemoryBudget budget;
    private final RecordAccumulator accumulator;
    private final Brokers brokers;
    private final Metadata metadata;
    private final PartitionStates partitions;
    private final Scheduler scheduler;
    private final BatchCompleter completer;
    private final Set<TopicQueues> topics = new LinkedHashSet<>();
    private long nextExpiryNanos = PartitionState.NEVER;

    public UnassignedTopics(
            Settings settings,
            Mailbox mailbox,
            MemoryBudget budget,
            RecordAccumulator accumulator,
            Brokers brokers,
            Metadata metadata,
            PartitionStates partitions,
            Scheduler scheduler,
            BatchCompleter completer) {
        this.partitionWaitNanos = settings.nanos(BatchSettings.MAX_BLOCK_MS);
        this.mailbox = mailbox;
        this.budget = budget;
        this.accumulator = accumulator;
        this.brokers = brokers;
        this.metadata = metadata;
        this.partitions = partitions;
        this.scheduler = scheduler;
        this.completer = completer;
    }

    void advance(long nowNanos) {
        for (TopicQueues topic = mailbox.pollUnassignedChanged();
                topic != null;
                topic = mailbox.pollUnassignedChanged()) {
            if (!topic.isRetired()) {
                onChanged(topic, nowNanos);
            }
        }
        if (nowNanos >= nextExpiryNanos) {
            nextExpiryNanos = PartitionState.NEVER;
            for (TopicQueues topic : List.copyOf(topics)) {
                expire(topic, nowNanos);
                track(topic);
            }
        }
    }

    long nextDeadlineNanos() {
        return nextExpiryNanos;
    }

    /** Those that have had records waiting. Read only. */
    Set<TopicQueues> topics() {
        return topics;
    }

    void onRoutes(TopicQueues topic, Routes routes) {
        budget.assign(topic.unassigned().account(), budget.unassigned());
        accumulator.onRoutes(topic, routes);
    }

    /** The cluster has no metadata for the topic, so its records are shut out of the buffer's reserve. */
    void onTopicUnavailable(TopicQueues topic) {
        budget.assign(topic.unassigned().account(), budget.stalled());
    }

    /** Fails all of a topic's unassigned records, and returns their number. */
    int fail(TopicQueues topic, RecordFailure failure, long nowNanos) {
        List<UnassignedRun> runs = topic.unassigned().takeToFail(Long.MAX_VALUE);
        int records = UnassignedRun.recordsIn(runs);
        completer.failUnassigned(topic, runs, failure, nowNanos);
        return records;
    }

    @Nullable
    Throwable lastErrorOf(TopicQueues topic) {
        Throwable topicError = metadata.lastErrorOf(topic.name());
        Throwable connectionFailure = brokers.lastFailure();
        return connectionFailure == null || (brokers.anyIsConnected() && topicError != null)
                ? topicError
                : connectionFailure;
    }

    /** The topic has its first unassigned record, or the helper thread has moved all that it could into batches. */
    private void onChanged(TopicQueues topic, long nowNanos) {
        List<UnassignedRun> withoutPartition = topic.unassigned().takeWithoutPartition(nowNanos - partitionWaitNanos);
        if (!withoutPartition.isEmpty()) {
            completer.failUnassigned(topic, withoutPartition, noSuchPartition(topic), nowNanos);
        }
        if (topic.unassigned().needsMetadata()) {
            metadata.refresh(metadata.getOrAddTopic(topic), nowNanos);
        }
        track(topic);
        scheduler.visitAll(partitions.getOrAdd(topic), nowNanos);
    }

    private void expire(TopicQueues topic, long nowNanos) {
        if (expiryNanos(topic) <= nowNanos) {
            RecordFailure timedOut = BatchCompleter.timedOut(
                    topic.settings(), "it was waiting for its topic's metadata", lastErrorOf(topic));
            long acceptedByNanos = nowNanos - topic.settings().deliveryTimeoutNanos();
            completer.failUnassigned(topic, topic.unassigned().takeToFail(acceptedByNanos), timedOut, nowNanos);
        }
    }

    private void track(TopicQueues topic) {
        long expiryNanos = expiryNanos(topic);
        if (expiryNanos != PartitionState.NEVER) {
            topics.add(topic);
            nextExpiryNanos = Math.min(nextExpiryNanos, expiryNanos);
        } else if (topics.remove(topic)) {
            budget.assign(topic.unassigned().account(), budget.unassigned());
            nextExpiryNanos = topics.isEmpty() ? PartitionState.NEVER : nextExpiryNanos;
        }
    }

    private static long expiryNanos(TopicQueues topic) {
        long oldestNanos = topic.unassigned().oldestNanos();
        return oldestNanos == PartitionState.NEVER
                ? PartitionState.NEVER
                : oldestNanos + topic.settings().deliveryTimeoutNanos();
    }

    private static RecordFailure noSuchPartition(TopicQueues topic) {
        int count = Objects.requireNonNull(topic.routes()).partitionCount();
        int pinned = topic.settings().keyPartitions();
        return new RecordFailure(
                Reason.UNKNOWN_PARTITION,
                "the topic has only " + count + (count == 1 ? " partition" : " partitions") + ", numbered from 0"
                        + (pinned > count ? ", and key.partitions is " + pinned : ""));
    }
}
