package io.sluice.producer.internal.sender;

import io.sluice.idempotence.internal.sequence.PartitionSequencer;
import io.sluice.idempotence.internal.sequence.SequencingRules;
import io.sluice.producer.internal.accumulator.Batch;
import io.sluice.producer.internal.accumulator.PartitionQueue;
import io.sluice.producer.internal.config.TopicSettings;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.metadata.TopicMetadata;
import org.jspecify.annotations.Nullable;

/** The Sender's side of one partition: its batches on their way, and what it is waiting for. Sender thread only. */
final class PartitionState {
    static final long NEVER = Long.MAX_VALUE;

    /** What a lane is waiting for. */
    enum Wait {
        /** It is empty. */
        NOTHING(""),
        LINGER("it was lingering"),
        BACKOFF("it was waiting to be retried"),
        LEADER("its partition had no known leader"),
        PERMISSION("it was waiting for a producer id, or to join its transaction"),
        /** An answer must come, or a codec finish, before another batch can go. */
        PROGRESS("it was waiting for the broker to answer"),
        /** A batch can go as soon as the leader's connection takes it. */
        CONNECTION("it was waiting for the connection to its leader");

        final String description;

        Wait(String description) {
            this.description = description;
        }
    }

    final PartitionQueue queue;
    final TopicMetadata topic;
    final PartitionSequencer<Batch> sequencer;

    /** Breaks ties between timers, so that a run can be replayed. */
    final long serial;

    Wait wait = Wait.NOTHING;
    long timerNanos = NEVER;
    int incarnation;

    /** The leader whose line this lane stands in, while it waits for the connection. */
    @Nullable
    Broker queuedAt;

    @Nullable
    Broker lastSentTo;

    /** The open batch leaves without waiting out its linger, to share a request with one that has. */
    boolean ridesAlong;

    long backoffEndNanos;
    int setbacks;

    /** The last thing that went wrong since the last acknowledgement. */
    @Nullable
    Throwable lastError;

    /** Whether the leader has refused it, which shuts it out of the buffer's reserve. */
    boolean refused;

    /** The leader whose group it draws memory through, or -1 for the group of stalled partitions. */
    int budgetGroup = Integer.MIN_VALUE;

    PartitionState(PartitionQueue queue, TopicMetadata topic, SequencingRules rules, long serial) {
        this.queue = queue;
        this.topic = topic;
        this.sequencer = new PartitionSequencer<>(rules);
        this.serial = serial;
        this.incarnation = topic.incarnation();
    }

    int partition() {
        return queue.partition().partition();
    }

    TopicSettings settings() {
        return queue.topic().settings();
    }

    int leaderId() {
        return topic.leaderId(partition());
    }

    @Nullable
    Batch oldestBatch() {
        return sequencer.batches().isEmpty()
                ? queue.peek()
                : sequencer.batches().get(0);
    }

    long expiryNanos() {
        Batch oldest = oldestBatch();
        return oldest == null ? NEVER : oldest.createdNanos() + settings().deliveryTimeoutNanos();
    }

    void onAcknowledged() {
        setbacks = 0;
        lastError = null;
        refused = false;
    }
}
