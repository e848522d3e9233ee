package io.sluice.producer.internal.sender;

import io.sluice.idempotence.internal.sequence.Numbering;
import io.sluice.idempotence.internal.sequence.PartitionSequencer;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.accumulator.BatchSizing;
import io.sluice.producer.internal.accumulator.OutgoingBatch;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.config.TopicSettings;
import io.sluice.producer.internal.connection.BrokerConnection;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.metadata.TopicMetadata;
import io.sluice.producer.internal.network.Backoff;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One partition as a source of batches for the Sender: what it waits for, and its batches on their way. The {@link
 * Scheduler}, {@link Dispatcher} and {@link ProduceResponseHandler} work on this class alone. A {@link MemoryPartition} takes
 * its batches from the accumulator, and the spool's partitions read theirs from the disk.
 */
public abstract class PartitionState<B extends OutgoingBatch> {
    public static final long NEVER = Long.MAX_VALUE;

    /** What a partition is waiting for. */
    public enum WaitReason {
        /** It is empty. */
        NOTHING(""),
        LINGER("it was lingering"),
        BACKOFF("it was waiting to be retried"),
        LEADER("its partition had no known leader"),
        PERMISSION("it was waiting for a producer id, or to join its transaction"),
        /** An answer must come, or a codec finish, before another batch can go. */
        PROGRESS("it was waiting for the broker to answer"),
        /** A batch must be written or read, or its numbers stored. */
        DISK("it was waiting for the spool's disk"),
        /** A batch can go as soon as the leader's connection, or the spool, takes it. */
        READY_TO_SEND("it was waiting for the connection to its leader"),
        /** The next batch joins the next request to its leader, which leaves when the pacer says. */
        TURN("it was waiting for the connection to its leader");

        final String description;

        WaitReason(String description) {
            this.description = description;
        }
    }

    /** The records that a partition holds. */
    public record Holdings(long records, long bytes, long oldestAgeNanos, boolean isHalted) {}

    protected final TopicMetadata topic;

    /** The last thing that went wrong since the last acknowledgement. */
    protected @Nullable Throwable lastError;

    final TopicPartition name;
    WaitReason wait = WaitReason.NOTHING;
    long timerNanos = NEVER;

    /** Breaks ties between timers, so that a run can be replayed. */
    int timerSerial;

    // Its place in the PartitionIndex, among the others that wait for the same thing.
    @Nullable
    PartitionList waitingIn;

    @Nullable
    PartitionState<?> previousWaiting;

    @Nullable
    PartitionState<?> nextWaiting;

    /** The broker at which a backoff holds. */
    @Nullable
    Broker lastSentTo;

    /** The lane that its next batch will take, as of the last visit. */
    @Nullable
    Lane lane;

    /** The lane that its batches in flight are on. */
    @Nullable
    Lane lastSentOn;

    // Its place at its leader, which LeaderLanes keeps.
    @Nullable
    LeaderLanes lanes;

    int placeAtLeader;
    boolean waitsForSlowReplica;

    /** The open batch leaves without waiting out its linger, to share a request with one that has. */
    boolean leavesEarly;

    /** Whether the leader has refused it, which shuts it out of the buffer's reserve. */
    boolean refused;

    /** Whether the log has told of its trouble, and so must also tell when that ends. */
    boolean troubleIsLogged;

    /** Null until something goes wrong, as it never does for most partitions. */
    private @Nullable Backoff backoff;

    protected PartitionState(TopicMetadata topic, TopicPartition name) {
        this.topic = topic;
        this.name = name;
    }

    /** Whether anything has gone wrong since its last acknowledgement. */
    public final boolean hasError() {
        return lastError != null;
    }

    public Numbering numbering() {
        return sequencer().numbering();
    }

    protected abstract PartitionSequencer<B> sequencer();

    protected abstract boolean isEmpty();

    /** Whether it has a batch that is not in flight. */
    protected abstract boolean hasMoreToSend();

    protected abstract Holdings holdings(long nowNanos);

    /** Acts on what has changed since the last visit, before the Scheduler asks what it waits for. */
    protected abstract void beforeVisit(long nowNanos);

    /** What the next batch waits for, given that nothing about the leader holds it up. */
    protected abstract WaitReason nextBatchWait(@Nullable Broker leader, long nowNanos);

    protected abstract void afterVisit(WaitReason filedUnder, @Nullable Broker leader);

    /** Returns the sequencer's next batch, taking a new one if need be, or null if its bytes are not ready. */
    protected abstract @Nullable B takeNext(long nowNanos);

    /** Replaces a batch with about so many smaller ones of the same records. */
    protected abstract void split(B batch, int parts);

    /** Takes the records at these indexes out of a batch. The broker has refused them for good. */
    protected abstract void dropRecords(B batch, Map<Integer, RecordFailure> refusals, long nowNanos);

    /** Hears that the sequencer has acknowledged a batch. An offset or a time of -1 means that the broker gave none. */
    protected abstract void succeed(B batch, long baseOffset, long appendTimeMillis, long nowNanos);

    /** Hears that the sequencer has failed a batch. */
    protected abstract void fail(B batch, RecordFailure failure, long nowNanos);

    /** Hears of trouble that a retry cannot mend, such as a refused login. Batches in flight go on to their answers. */
    protected abstract void onObstacle(RecordFailure failure, long nowNanos);

    /** Hears that the producer has stopped. */
    protected abstract void stop(RecordFailure failure, long nowNanos);

    protected abstract Backoff newBackoff();

    /** Starts a pause before the next attempt. The batches that were in flight together share one. */
    protected void backOff(long nowNanos) {
        if (backoff == null) {
            backoff = newBackoff();
        }
        if (!backoff.isWaiting(nowNanos)) {
            backoff.start(nowNanos);
        }
    }

    protected final int number() {
        return name.partition();
    }

    protected final TopicSettings settings() {
        return topic.queues().settings();
    }

    protected final BatchSizing sizing() {
        return topic.queues().sizing();
    }

    protected final int leaderId() {
        return number() < 0 ? -1 : topic.leaderId(number());
    }

    /** Whether its own connection to the leader is ready. That may be an extra one, which can outlive the main one. */
    protected final boolean isConnected(Broker leader) {
        BrokerConnection connection =
                lane != null && lane.broker().equals(leader) ? lane.connection : leader.connection();
        return connection.state() == BrokerConnection.State.READY;
    }

    protected final boolean hasFailedBefore() {
        return backoff != null && backoff.hasFailed();
    }

    /** Whether its batches go to the spool, and so need no leader. */
    boolean goesToSpool() {
        return false;
    }

    /** When the oldest batch's linger ends, if it is still open. */
    long lingerEndNanos() {
        return NEVER;
    }

    /** Whether its next batch, which is sealed, must leave without waiting for other partitions' batches. */
    boolean isPressed() {
        return false;
    }

    /** Whether a thread waits for a record of the open batch, with {@code linger.ms} unset. */
    boolean isAwaited() {
        return false;
    }

    long expiryNanos() {
        return NEVER;
    }

    /** Fails the batches whose {@link #expiryNanos} has come. */
    void expire(RecordFailure timedOut, long nowNanos) {}

    final long backoffEndNanos() {
        return backoff == null ? 0 : backoff.endNanos();
    }

    final void onAcknowledged() {
        if (backoff != null) {
            backoff.reset();
        }
        lastError = null;
        refused = false;
    }
}
