package io.sluice.producer.internal.sender;

import io.sluice.idempotence.internal.sequence.Numbering;
import io.sluice.idempotence.internal.sequence.PartitionSequencer;
import io.sluice.producer.internal.accumulator.BatchSizing;
import io.sluice.producer.internal.accumulator.PartitionQueue;
import io.sluice.producer.internal.accumulator.ProducerBatch;
import io.sluice.producer.internal.config.TopicSettings;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.metadata.TopicMetadata;
import io.sluice.producer.internal.network.Backoff;
import org.jspecify.annotations.Nullable;

/** The Sender's side of one partition: its batches on their way, and what it is waiting for. */
public final class PartitionState {
    static final long NEVER = Long.MAX_VALUE;

    /** What a partition is waiting for. */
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
        READY_TO_SEND("it was waiting for the connection to its leader"),
        /** With a spool: a batch can go as soon as the disk takes it. */
        DISK("it was waiting for the spool's disk");

        final String description;

        Wait(String description) {
            this.description = description;
        }
    }

    final PartitionQueue queue;
    final TopicMetadata topic;
    final PartitionSequencer<ProducerBatch> sequencer;

    /** Breaks ties between timers, so that a run can be replayed. */
    final long serial;

    Wait wait = Wait.NOTHING;
    long timerNanos = NEVER;
    int incarnation;

    /** Null until something goes wrong, as it never does for most partitions. */
    @Nullable
    Backoff backoff;

    // Its place in the PartitionIndex, among the others that wait for the same thing.
    @Nullable
    PartitionList waitingIn;

    @Nullable
    PartitionState previousWaiting;

    @Nullable
    PartitionState nextWaiting;

    @Nullable
    Broker lastSentTo;

    /** The open batch leaves without waiting out its linger, to share a request with one that has. */
    boolean leavesEarly;

    /** The last thing that went wrong since the last acknowledgement. */
    @Nullable
    Throwable lastError;

    /** Whether the leader has refused it, which shuts it out of the buffer's reserve. */
    boolean refused;

    /** Whether the log has told of its trouble, and so owes word of the end of it. */
    boolean troubleIsLogged;

    /** The budget group that it draws memory through: its leader's id, or the Scheduler's STALLED or DISK. */
    int budgetGroup = Integer.MIN_VALUE;

    PartitionState(
            PartitionQueue queue, TopicMetadata topic, PartitionSequencer<ProducerBatch> sequencer, long serial) {
        this.queue = queue;
        this.topic = topic;
        this.sequencer = sequencer;

        this.serial = serial;
        this.incarnation = topic.incarnation();
    }

    public Numbering numbering() {
        return sequencer.numbering();
    }

    int number() {
        return queue.partition().partition();
    }

    TopicSettings settings() {
        return queue.topic().settings();
    }

    BatchSizing sizing() {
        return queue.topic().sizing();
    }

    int leaderId() {
        return number() < 0 ? -1 : topic.leaderId(number());
    }

    @Nullable
    ProducerBatch oldestBatch() {
        return sequencer.batches().isEmpty()
                ? queue.peek()
                : sequencer.batches().get(0);
    }

    long expiryNanos() {
        ProducerBatch oldest = oldestBatch();
        return oldest == null ? NEVER : oldest.createdNanos() + settings().deliveryTimeoutNanos();
    }

    long backoffEndNanos() {
        return backoff == null ? 0 : backoff.endNanos();
    }

    void onAcknowledged() {
        if (backoff != null) {
            backoff.reset();
        }
        lastError = null;
        refused = false;
    }
}
