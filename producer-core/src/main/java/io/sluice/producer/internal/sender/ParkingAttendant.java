package io.sluice.producer.internal.sender;

import io.sluice.producer.Reason;
import io.sluice.producer.internal.accumulator.Batch;
import io.sluice.producer.internal.accumulator.BatchPreparer;
import io.sluice.producer.internal.accumulator.ParkedRecord;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.completion.Failure;
import io.sluice.producer.internal.memory.Budget;
import io.sluice.producer.internal.metadata.Brokers;
import io.sluice.producer.internal.metadata.Metadata;
import io.sluice.producer.internal.metadata.TopicView;
import io.sluice.producer.internal.routing.Routes;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Looks after the records that wait for metadata: asks for it, moves them on when it comes, or fails them. */
final class ParkingAttendant {
    private final Metadata metadata;
    private final Brokers brokers;
    private final Outcomes outcomes;
    private final BatchPreparer preparer;
    private final Budget budget;
    private final Set<TopicView> topics = new LinkedHashSet<>();
    private long nextExpiryNanos = Lane.NEVER;

    ParkingAttendant(Metadata metadata, Brokers brokers, Outcomes outcomes, BatchPreparer preparer, Budget budget) {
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
        Failure terminal = outcomes.terminalFailure();
        if (terminal != null) {
            fail(queues, terminal, nowNanos);
        } else if (queues.parking().size() > 0) {
            TopicView topic = metadata.viewOf(queues);
            topics.add(topic);
            nextExpiryNanos = Math.min(nextExpiryNanos, expiryNanos(queues));
            metadata.refresh(topic, nowNanos);
        }
    }

    void onRoutes(TopicView topic, Routes routes, long nowNanos) {
        TopicQueues queues = topic.queues();
        List<Batch> toCompress = new ArrayList<>();
        List<ParkedRecord> homeless = queues.parking().drain(routes, toCompress);
        preparer.compressLater(toCompress);
        budget.assign(queues.parking().account(), budget.unrouted());
        if (!homeless.isEmpty()) {
            int count = routes.partitionCount();
            int pinned = queues.settings().keyPartitions();
            String explanation = "the topic has only " + count + (count == 1 ? " partition" : " partitions")
                    + ", numbered from 0" + (pinned > count ? ", and key.partitions is " + pinned : "");
            outcomes.failParked(queues, homeless, new Failure(Reason.UNKNOWN_PARTITION, explanation), nowNanos);
        }
        if (topics.remove(topic) && queues.parking().size() > 0) {
            topics.add(topic);
        }
        if (topics.isEmpty()) {
            nextExpiryNanos = Lane.NEVER;
        }
    }

    /** The cluster has no metadata for the topic, so its records are shut out of the buffer's reserve. */
    void onTopicUnavailable(TopicQueues queues) {
        budget.assign(queues.parking().account(), budget.stalled());
    }

    /** Fails all of a topic's parked records, and returns their number. */
    int fail(TopicQueues queues, Failure failure, long nowNanos) {
        List<ParkedRecord> records = queues.parking().takeToFail(Long.MAX_VALUE);
        outcomes.failParked(queues, records, failure, nowNanos);
        return records.size();
    }

    void advance(long nowNanos) {
        if (nowNanos < nextExpiryNanos) {
            return;
        }
        nextExpiryNanos = Lane.NEVER;
        for (TopicView topic : List.copyOf(topics)) {
            TopicQueues queues = topic.queues();
            if (expiryNanos(queues) <= nowNanos) {
                Failure timedOut = Outcomes.timedOut(
                        queues.settings(), "it was waiting for its topic's metadata", lastErrorOf(topic));
                long acceptedByNanos = nowNanos - queues.settings().deliveryTimeoutNanos();
                outcomes.failParked(queues, queues.parking().takeToFail(acceptedByNanos), timedOut, nowNanos);
            }
            long expiryNanos = expiryNanos(queues);
            nextExpiryNanos = Math.min(nextExpiryNanos, expiryNanos);
            if (expiryNanos == Lane.NEVER) {
                topics.remove(topic);
                budget.assign(queues.parking().account(), budget.unrouted());
            }
        }
    }

    @Nullable
    Throwable lastErrorOf(TopicView topic) {
        Throwable connectionFailure = brokers.lastFailure();
        return connectionFailure == null || (brokers.anyIsConnected() && topic.lastError() != null)
                ? topic.lastError()
                : connectionFailure;
    }

    private static long expiryNanos(TopicQueues queues) {
        long oldestNanos = queues.parking().oldestNanos();
        return oldestNanos == Lane.NEVER
                ? Lane.NEVER
                : oldestNanos + queues.settings().deliveryTimeoutNanos();
    }
}
