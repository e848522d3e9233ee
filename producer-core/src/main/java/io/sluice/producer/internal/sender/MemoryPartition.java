package io.sluice.producer.internal.sender;

import io.sluice.idempotence.internal.sequence.MemoryPolicy;
import io.sluice.idempotence.internal.sequence.Numbering;
import io.sluice.idempotence.internal.sequence.PartitionSequencer;
import io.sluice.idempotence.internal.sequence.SequencingRules;
import io.sluice.producer.Reason;
import io.sluice.producer.internal.accumulator.BatchPreparer;
import io.sluice.producer.internal.accumulator.PartitionQueue;
import io.sluice.producer.internal.accumulator.ProducerBatch;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.metadata.TopicMetadata;
import io.sluice.producer.internal.network.Backoff;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A partition whose batches come from its {@link PartitionQueue}. They linger, expire, and end in outcomes for their callers:
 * when the leader has answered or, if the topic is spooled, when the {@link SpoolIntake} has stored them.
 */
public final class MemoryPartition extends PartitionState<ProducerBatch> {
    // The budget groups beside those of the leaders' ids.
    private static final int STALLED = -1;
    private static final int DISK = -2;

    private static final int MAX_BATCHES_PER_DISK_WRITE = 64;

    /**
     * After this long without a batch, the broker may have forgotten the producer, or the topic been made again. A later batch
     * could then overtake a refused one, so the first goes alone.
     */
    private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(10);

    // Apache's five batches in flight hold this much, so a batch of this size costs nothing against them by going
    // alone.
    private static final int LARGE_BYTES = 5 * 16 * 1024;
    private static final long QUIET_BEFORE_LARGE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final MemoryPolicy<ProducerBatch> POLICY = new MemoryPolicy<>();

    /** What all of a producer's partitions work with. */
    record Shared(
            SequencingRules rules,
            MemoryBudget budget,
            BatchPreparer preparer,
            BatchCompleter completer,
            Predicate<TopicQueues> isSpooled,
            Supplier<Backoff> backoffs) {}

    final PartitionQueue queue;
    private final PartitionSequencer<ProducerBatch> sequencer;
    private final Shared shared;
    private int incarnation;
    private int budgetGroup = Integer.MIN_VALUE;
    private long lastAcknowledgedNanos;

    MemoryPartition(PartitionQueue queue, TopicMetadata topic, Numbering numbering, Shared shared) {
        super(topic, queue.partition());
        this.queue = queue;
        this.sequencer = new PartitionSequencer<>(shared.rules(), numbering, POLICY);
        this.shared = shared;
        this.incarnation = topic.incarnation();
    }

    @Override
    protected PartitionSequencer<ProducerBatch> sequencer() {
        return sequencer;
    }

    @Override
    protected boolean isEmpty() {
        return oldestBatch() == null;
    }

    @Override
    protected boolean hasMoreToSend() {
        return !sequencer.allInFlight() || queue.peek() != null;
    }

    @Override
    protected Holdings holdings(long nowNanos) {
        long records = queue.queuedRecords();
        for (ProducerBatch batch : sequencer.batches()) {
            records += batch.isSettled() ? 0 : batch.recordCount();
        }
        ProducerBatch oldest = oldestBatch();
        long ageNanos = oldest == null ? 0 : nowNanos - oldest.createdNanos();
        return new Holdings(records, shared.budget().heldBytes(queue.account()), ageNanos, queue.isHalted());
    }

    @Override
    protected void beforeVisit(long nowNanos) {
        if (incarnation != topic.incarnation()) {
            incarnation = topic.incarnation();
            numbering().onLogReplaced(shared.rules().mode());
        }
        if (number() >= topic.partitionCount()) {
            String explanation = "the topic was made again, with a partition count of " + topic.partitionCount();
            shared.completer()
                    .failUnlessInFlight(this, new RecordFailure(Reason.UNKNOWN_PARTITION, explanation), nowNanos);
        }
    }

    @Override
    protected WaitReason nextBatchWait(@Nullable Broker leader, long nowNanos) {
        ProducerBatch batch = nextHeld();
        if (batch == null && hasRoom()) {
            batch = queue.peek();
        }
        if (batch == null) {
            return sequencer.inFlight() == 0 && !goesToSpool() ? WaitReason.PERMISSION : WaitReason.PROGRESS;
        }
        if (batch.isOpen()) {
            return !isDue(batch, nowNanos)
                    ? WaitReason.LINGER
                    : goesToSpool() ? WaitReason.READY_TO_SEND : WaitReason.TURN;
        }
        return batch.isReady() ? WaitReason.READY_TO_SEND : WaitReason.PROGRESS;
    }

    @Override
    protected void afterVisit(WaitReason filedUnder, @Nullable Broker leader) {
        if (filedUnder == WaitReason.NOTHING) {
            sizing().onDrained();
        }
        int group = goesToSpool() ? DISK : leader == null || refused || waitsForSlowReplica ? STALLED : leaderId();
        if (budgetGroup != group) {
            budgetGroup = group;
            MemoryBudget budget = shared.budget();
            budget.assign(queue.account(), group == STALLED ? budget.stalled() : budget.ledBy(group));
        }
    }

    @Override
    protected @Nullable ProducerBatch takeNext(long nowNanos) {

        ProducerBatch batch = nextHeld();
        if (batch == null && hasRoom() && queue.peek() != null) {
            batch = queue.take();
            sequencer.admit(batch);
            leavesEarly = false;
        }
        if (batch == null || !batch.isReady()) {
            return null;
        }
        Throwable unprepared = batch.preparationFailure();
        if (unprepared != null) {
            Reason reason = unprepared instanceof OutOfMemoryError ? Reason.BUFFER_FULL : Reason.UNSUPPORTED;
            String explanation = "its batch could not be compressed or split; later batches are tried afresh: ";
            fail(batch, new RecordFailure(reason, explanation + unprepared, unprepared), nowNanos);
            return null;
        }
        long quietNanos = batch.uncompressedBytes() < LARGE_BYTES ? QUIET_NANOS : QUIET_BEFORE_LARGE_NANOS;
        if (sequencer.batches().size() == 1 && !batch.isNumbered() && nowNanos - lastAcknowledgedNanos > quietNanos) {
            numbering().onResumed();
        }
        batch.setRunningOutOfTime(nowNanos - batch.createdNanos() > settings().deliveryTimeoutNanos() / 2);
        return batch;
    }

    @Override
    protected void split(ProducerBatch batch, int parts) {
        sequencer.replace(batch, shared.preparer().split(batch, parts));
    }

    @Override
    protected void dropRecords(ProducerBatch batch, Map<Integer, RecordFailure> refusals, long nowNanos) {
        shared.completer().onRecordsDropped(this, refusals.size(), nowNanos);
        sequencer.replace(batch, List.of(shared.preparer().without(batch, refusals)));
    }

    @Override
    protected void succeed(ProducerBatch batch, long baseOffset, long appendTimeMillis, long nowNanos) {
        lastAcknowledgedNanos = nowNanos;
        shared.completer().succeed(this, batch, baseOffset, appendTimeMillis, nowNanos);
    }

    @Override
    protected void fail(ProducerBatch batch, RecordFailure failure, long nowNanos) {
        shared.completer().fail(this, batch, failure, nowNanos);
    }

    /** No trouble in the cluster fails a record that is on its way to the spool. */
    @Override
    protected void onObstacle(RecordFailure failure, long nowNanos) {
        if (!goesToSpool()) {
            shared.completer().failUnlessInFlight(this, failure, nowNanos);
        }
    }

    @Override
    protected void stop(RecordFailure failure, long nowNanos) {
        shared.completer().failAll(this, failure, nowNanos);
    }

    @Override
    protected Backoff newBackoff() {
        return shared.backoffs().get();
    }

    @Override
    boolean goesToSpool() {
        return number() < 0 || shared.isSpooled().test(queue.topic());
    }

    @Override
    long lingerEndNanos() {
        ProducerBatch open = queue.peek();
        return open == null ? NEVER : open.lingerEndNanos();
    }

    /** A batch that has left the queue has had its turn. A full batch behind the next needs another request in any case. */
    @Override
    boolean isPressed() {
        ProducerBatch next = nextHeld() == null ? queue.peek() : null;
        return next == null || queue.queuedRecords() >= 2L * next.recordCount();
    }

    @Override
    boolean isAwaited() {
        return queue.isAwaited();
    }

    @Override
    long expiryNanos() {
        ProducerBatch oldest = oldestBatch();
        return oldest == null ? NEVER : oldest.createdNanos() + settings().deliveryTimeoutNanos();
    }

    @Override
    void expire(RecordFailure timedOut, long nowNanos) {
        shared.completer().expire(this, timedOut, nowNanos);
    }

    /** Whether the batch that would be taken next is still open. */
    boolean nextIsOpen() {
        ProducerBatch queued = nextHeld() == null ? queue.peek() : null;
        return queued != null && queued.isOpen();
    }

    private @Nullable ProducerBatch oldestBatch() {
        return sequencer.batches().isEmpty()
                ? queue.peek()
                : sequencer.batches().get(0);
    }

    private @Nullable ProducerBatch nextHeld() {
        return goesToSpool() ? sequencer.oldestWaiting() : sequencer.next();
    }

    private boolean hasRoom() {
        return goesToSpool() ? sequencer.batches().size() < MAX_BATCHES_PER_DISK_WRITE : sequencer.hasRoom();
    }

    private boolean isDue(ProducerBatch open, long nowNanos) {
        return leavesEarly
                || nowNanos >= open.lingerEndNanos()
                || shared.budget().isExhausted()
                || queue.isAwaitedByFlush()
                || (sequencer.inFlight() == 0 && queue.isAwaited());
    }
}
