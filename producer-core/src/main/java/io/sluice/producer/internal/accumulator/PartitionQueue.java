package io.sluice.producer.internal.accumulator;

import io.sluice.compression.internal.Codec;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.completion.BatchRecipients;
import io.sluice.producer.internal.completion.CallbackRunner;
import io.sluice.producer.internal.completion.RecordNumber;
import io.sluice.producer.internal.completion.RecordPromise;
import io.sluice.producer.internal.memory.Account;
import io.sluice.producer.internal.memory.AccountGroup;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One partition's batches that the Sender has not taken yet. The monitor guards them, and the open batch at their end.
 * It is the only lock that most records meet, and no one waits, compresses or wakes a thread while holding it.
 */
public final class PartitionQueue implements BatchRecipients.SourceQueue {
    /** The next queue among those that have signalled. It belongs to the Sender's mailbox. */
    public @Nullable PartitionQueue nextChanged;

    private final TopicQueues topic;
    private final TopicPartition partition;
    private final Account account;
    private final AtomicBoolean signalled = new AtomicBoolean();
    private @Nullable ProducerBatch oldest;
    private @Nullable ProducerBatch newest;
    private @Nullable OpenBatch open;
    private boolean halted;
    private int lastBatchBytes;
    private int lastBatchRecords;
    private volatile int queuedBatches;

    /** Sealed batches that no one has begun to compress, linked. They may have left the queue. */
    private volatile @Nullable ProducerBatch toCompress;

    PartitionQueue(TopicQueues topic, int partition, AccountGroup group, boolean halted) {
        this.topic = topic;
        this.partition = new TopicPartition(topic.name(), partition);
        this.account = new Account(group);
        setHalted(halted);
    }

    public TopicQueues topic() {
        return topic;
    }

    @Override
    public TopicPartition partition() {
        return partition;
    }

    public Account account() {
        return account;
    }

    /** The fast path of {@code send}: appends the record if that takes no memory and leaves the batch short of full. */
    synchronized boolean appendIfRoom(
            RecordPromise promise,
            int payloadBytes,
            byte @Nullable [] key,
            byte @Nullable [] value,
            byte @Nullable [] headers) {
        OpenBatch batch = open;
        if (batch == null || halted || !batch.body.surelyHasRoom(payloadBytes) || !promise.hasRoomIn(batch.records)) {
            return false;
        }
        batch.body.append(promise.timestampMillis(), payloadBytes, key, value, headers);
        promise.join(batch.records);
        return true;
    }

    /** The same for a writer's record. */
    synchronized boolean appendIfRoom(SerializedRecord record, RecordNumber number) {
        OpenBatch batch = open;
        if (batch == null
                || halted
                || !batch.body.surelyHasRoom(record.payloadBytes)
                || !number.hasRoomIn(batch.records)) {
            return false;
        }
        batch.body.append(record);
        number.join(batch.records);
        return true;
    }

    /** Whether the unassigned queue's open batch is for this partition. The caller holds the monitor. */
    boolean isOpenFor(int requestedPartition) {
        return open != null && open.batch.requestedPartition == requestedPartition;
    }

    /**
     * The slow path: appends a record that needs a new chunk or batch, or fills one. The caller then sees to it that
     * what this has sealed is compressed.
     *
     * @param unassigned where the record waited for metadata; null if it is being accepted now
     */
    AppendResult append(SerializedRecord record, @Nullable UnassignedRun unassigned, Reservation reservation)
            throws Refusal {
        OpenBatch oldestOpen = null;
        boolean oldestChanged = false;
        try {
            synchronized (this) {
                boolean wasEmpty = oldest == null;
                boolean oldestWasOpen = oldest != null && oldest.isOpen();
                try {
                    return appendLocked(record, unassigned, reservation);
                } finally {
                    // The Sender looks at the oldest batch alone, and comes back for the next by itself.
                    oldestChanged = oldest != null && (wasEmpty || (oldestWasOpen && oldest.isReady()));
                    oldestOpen = oldest != null && oldest.isOpen() ? open : null;
                }
            }
        } finally {
            if (oldestChanged && unassigned == null) { // of those that waited, the Sender hears when all have moved
                signal(oldestOpen);
            }
        }
    }

    /** The Sender calls this before it looks, so that any later change is signalled again. */
    public void clearSignal() {
        signalled.set(false);
    }

    public synchronized @Nullable ProducerBatch peek() {
        return oldest;
    }

    /** Whether a flush waits for the open batch. */
    public synchronized boolean isAwaitedByFlush() {
        return open != null && topic.context().incomplete().isAwaitedByFlush(open.records);
    }

    /** Whether a thread waits on one of the open batch's futures, and that is a reason to end its linger. */
    public synchronized boolean isAwaited() {
        return open != null && open.records.isAwaited() && topic.settings().lingerIsAdaptive();
    }

    /** Removes the oldest batch. If it was open and has a codec, it is left to be compressed. */
    public synchronized ProducerBatch take() {
        if (Objects.requireNonNull(oldest).isOpen()) {
            seal(hasCodec());
        }
        return removeOldest();
    }

    /** Removes the oldest batches, up to the last one made by {@code createdByNanos}, so that they can be failed. */
    public synchronized List<ProducerBatch> takeToFail(long createdByNanos) {
        List<ProducerBatch> taken = new ArrayList<>();
        while (oldest != null && oldest.createdNanos() <= createdByNanos) {
            if (oldest.isOpen()) {
                seal(false);
            }
            taken.add(removeOldest());
        }
        return taken;
    }

    public synchronized long queuedRecords() {
        long records = 0;
        for (ProducerBatch batch = oldest; batch != null; batch = batch.nextQueued) {
            records += batch.recordCount();
        }
        return records;
    }

    /** While halted, the partition refuses new records. Those that it holds are not affected. */
    public synchronized void setHalted(boolean value) {
        halted = value;
        if (value) {
            topic.onQueueHalted();
        }
    }

    public synchronized boolean isHalted() {
        return halted;
    }

    public boolean hasBatchToCompress() {
        return toCompress != null;
    }

    @Override
    public void onAwaited() {
        if (topic.settings().lingerIsAdaptive()) {
            post();
            topic.context().signals().wakeBy(0);
        }
    }

    @Override
    public CallbackRunner callbacks() {
        return topic.context().callbacks();
    }

    @Override
    public void onCompleted(BatchRecipients records, long bookkeepingBytes) {
        topic.context().budget().release(account, bookkeepingBytes);
        topic.context().incomplete().remove(records);
    }

    synchronized @Nullable ProducerBatch pollToCompress() {
        ProducerBatch batch = toCompress;
        if (batch != null) {
            toCompress = batch.nextToCompress;
            batch.nextToCompress = null;
        }
        return batch;
    }

    /** Passes on to the open batch that a thread waits for a record which may have moved into it. */
    void markAwaited() {
        OpenBatch batch;
        synchronized (this) {
            batch = open;
        }
        if (batch != null) {
            batch.records.onAwaited();
        }
    }

    int queuedBatches() {
        return queuedBatches;
    }

    int lastBatchBytes() {
        return lastBatchBytes;
    }

    int lastBatchRecords() {
        return lastBatchRecords;
    }

    synchronized boolean openBatchHasRoom(int recordBytes) {
        return open != null && recordBytes <= open.body.roomBytes();
    }

    /** Tells the Sender to look here, without waking it. */
    void post() {
        if (signalled.compareAndSet(false, true)) {
            topic.context().signals().onChanged(this);
        }
    }

    private AppendResult appendLocked(
            SerializedRecord record, @Nullable UnassignedRun unassigned, Reservation reservation) throws Refusal {
        if (topic.isRetired()) {
            return AppendResult.STALE;
        }
        if (halted && unassigned == null) {
            throw Refusal.halted();
        }
        if (open != null
                && (!open.hasRoomFor(record)
                        || open.isOverdueFor(record, unassigned)
                        || (unassigned != null && unassigned.isOlderThan(open)))) {
            seal(hasCodec());
        }
        if (open != null && partition.partition() < 0 && open.batch.requestedPartition != record.requestedPartition) {
            seal(hasCodec());
        }

        OpenBatch batch = open;
        if (batch == null) {
            long nowNanos = unassigned == null ? topic.context().clock().nanoTime() : unassigned.offeredNanos();
            batch = new OpenBatch(this, nowNanos, record.timestampMillis);
        }
        if (!InliningBarrier.appendToBatch(batch, record, unassigned, reservation)) {
            return AppendResult.NO_MEMORY;
        }
        if (open == null) {
            batch.batch.requestedPartition = record.requestedPartition;
            addNewest(batch);
        }
        // A record that may be too large ends its batch. If it is refused in doubt, so is whatever follows it there.
        if (batch.body.roomBytes() <= 0 || topic.sizing().mayBeTooLarge(record.payloadBytes)) {
            seal(hasCodec());
        }
        return AppendResult.ACCEPTED;
    }

    private void signal(@Nullable OpenBatch lingering) {
        post();
        // Read after posting: a flush or a memory wait that began earlier may have woken the Sender too soon to see us.
        QueueContext context = topic.context();
        if (lingering == null
                || context.incomplete().isAwaitedByFlush(lingering.records)
                || context.budget().isExhausted()) {
            context.signals().wakeBy(0);
        } else {
            context.signals().wakeBy(lingering.batch.lingerEndNanos());
        }
    }

    private boolean hasCodec() {
        return topic.settings().codec() != Codec.NONE;
    }

    private void seal(boolean compress) {
        ProducerBatch batch = Objects.requireNonNull(open).batch;
        open = null;
        lastBatchBytes = batch.body.rawBytes();
        lastBatchRecords = batch.recordCount();
        batch.seal(compress);
        if (compress) {
            batch.nextToCompress = toCompress;
            toCompress = batch;
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // the monitor is held
    private void addNewest(OpenBatch started) {
        if (newest == null) {
            oldest = started.batch;
        } else {
            newest.nextQueued = started.batch;
        }
        newest = started.batch;
        open = started;
        queuedBatches++;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // the monitor is held
    private ProducerBatch removeOldest() {
        ProducerBatch batch = Objects.requireNonNull(oldest);
        oldest = batch.nextQueued;
        batch.nextQueued = null;
        if (oldest == null) {
            newest = null;
        }
        queuedBatches--;
        return batch;
    }
}
