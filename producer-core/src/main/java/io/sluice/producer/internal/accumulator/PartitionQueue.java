package io.sluice.producer.internal.accumulator;

import io.sluice.compression.internal.Codec;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.completion.IncompleteBatches.FlushGroup;
import io.sluice.producer.internal.completion.RecordFuture;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.memory.MemoryBudget.Account;
import io.sluice.protocol.internal.record.RecordWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One partition's batches that the Sender has not taken yet. The monitor guards the deque and the open batch at its
 * end. It is the only lock that most records meet, and no one waits, compresses or wakes a thread while holding it.
 */
public final class PartitionQueue {
    private final TopicQueues topic;
    private final TopicPartition partition;
    private final Account account;
    private final ArrayDeque<Batch> batches = new ArrayDeque<>(1);
    private final AtomicBoolean signalled = new AtomicBoolean();
    private @Nullable Batch open;
    private boolean halted;
    private int lastBatchBytes;
    private int lastBatchRecords;
    private volatile int queuedBatches;

    PartitionQueue(TopicQueues topic, int partition, MemoryBudget.Group group, boolean halted) {
        this.topic = topic;
        this.partition = new TopicPartition(topic.name(), partition);
        this.account = new Account(group);
        setHalted(halted);
    }

    /** What a record takes of the budget as the only one in its batch. */
    static long costOfLoneRecord(int payloadBytes, RecordFuture future, QueueContext context) {
        int chunkBytes = context.chunks().chunkBytesFor(RecordWriter.sizeOf(0, 0, payloadBytes), 0);
        return Batch.OVERHEAD_BYTES + costOfChunk(chunkBytes) + future.bookkeepingBytes();
    }

    public TopicQueues topic() {
        return topic;
    }

    public TopicPartition partition() {
        return partition;
    }

    public Account account() {
        return account;
    }

    /** The Sender calls this before it looks, so that any later change is signalled again. */
    public void clearSignal() {
        signalled.set(false);
    }

    public synchronized @Nullable Batch peek() {
        return batches.peekFirst();
    }

    /** Removes the oldest batch. If it was open and has a codec, it is added to {@code toCompress}. */
    public synchronized Batch take(List<Batch> toCompress) {
        Batch batch = batches.removeFirst();
        queuedBatches = batches.size();
        if (batch.isOpen()) {
            seal(batch, toCompress);
        }
        return batch;
    }

    /** Removes the oldest batches, up to the last one made by {@code createdByNanos}, so that they can be failed. */
    public synchronized List<Batch> takeToFail(long createdByNanos) {
        List<Batch> taken = new ArrayList<>();
        while (!batches.isEmpty() && batches.getFirst().createdNanos() <= createdByNanos) {
            taken.add(batches.removeFirst());
        }
        queuedBatches = batches.size();
        if (batches.isEmpty() && open != null) {
            open.seal(false);
            open = null;
        }
        return taken;
    }

    public synchronized long queuedRecords() {
        long records = 0;
        for (Batch batch : batches) {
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

    int queuedBatches() {
        return queuedBatches;
    }

    synchronized boolean openBatchHasRoom(int recordBytes) {
        return open != null && recordBytes <= open.roomBytes();
    }

    /** The fast path, which all but a few of a batch's records take. */
    synchronized boolean appendIfRoom(
            RecordFuture future,
            int payloadBytes,
            byte @Nullable [] key,
            byte @Nullable [] value,
            byte @Nullable [] headers) {
        return open != null && !halted && open.appendIfRoom(future, payloadBytes, key, value, headers);
    }

    /**
     * The slow path: appends a record that needs a new chunk or batch, or fills one.
     *
     * @param parked where the record waited for metadata; null if it is being accepted now
     * @param toCompress gets the batches that this filled, if they have a codec
     * @return false if the purse could not pay
     */
    boolean append(SerializedRecord record, @Nullable UnroutedRecord parked, Reservation purse, List<Batch> toCompress)
            throws Refusal {
        Batch oldestBefore;
        boolean wasOpen;
        Batch oldest;
        boolean appended;
        synchronized (this) {
            if (halted && parked == null) {
                throw Refusal.halted();
            }
            oldestBefore = batches.peekFirst();
            wasOpen = oldestBefore != null && oldestBefore.isOpen();
            if (parked != null && open != null && open.createdNanos() > parked.acceptedNanos()) {
                seal(open, toCompress); // a younger batch would keep the record past its deadline, or its flush
            }
            appended = appendToOpenBatch(record, purse, toCompress)
                    || (open == null && startBatch(record, parked, purse, toCompress));
            oldest = batches.peekFirst();
        }
        // The Sender looks at the oldest batch alone, and comes back for the next by itself.
        if (oldest != null && (oldestBefore == null || (wasOpen && oldest.isReady()))) {
            signal(oldest);
        }
        return appended;
    }

    BatchBody newBody() {
        return new BatchBody(topic.context(), account);
    }

    /** Tells the Sender to look here, without waking it. */
    void post() {
        if (signalled.compareAndSet(false, true)) {
            topic.context().signals().onChanged(this);
        }
    }

    void signalNow() {
        post();
        topic.context().signals().wakeBy(0);
    }

    private void signal(Batch oldest) {
        post();
        // Read after posting: a flush or a memory wait that began earlier may have woken the Sender too soon to see us.
        QueueContext context = topic.context();
        boolean lingers =
                oldest.isOpen() && !oldest.isFlushed() && context.budget().waitingThreads() == 0;
        context.signals()
                .wakeBy(lingers ? oldest.createdNanos() + topic.settings().lingerNanos() : 0);
    }

    private boolean appendToOpenBatch(SerializedRecord record, Reservation purse, List<Batch> toCompress) {
        Batch batch = open;
        if (batch == null) {
            return false;
        }
        int recordBytes = batch.body.sizeOfNext(record.future.timestampMillis(), record.payloadBytes);
        if (recordBytes > batch.roomBytes()) {
            seal(batch, toCompress);
            return false;
        }
        int chunkBytes =
                batch.body.tailHasRoom(recordBytes) ? 0 : batch.body.nextChunkBytes(recordBytes, batch.roomBytes());
        // A busy partition pays for the rest of the batch in one go, if it can without waiting.
        int bookkeepingBytes = batch.bookkeepingCost(record.future, lastBatchRecords);
        if (!purse.tryPay(account, costOfChunk(chunkBytes) + bookkeepingBytes)) {
            bookkeepingBytes = batch.bookkeepingCost(record.future, 0);
            if (!purse.tryPay(account, costOfChunk(chunkBytes) + bookkeepingBytes)) {
                return false;
            }
        }
        batch.append(record, chunkBytes, bookkeepingBytes);
        sealIfFull(batch, toCompress);
        return true;
    }

    private boolean startBatch(
            SerializedRecord record, @Nullable UnroutedRecord parked, Reservation purse, List<Batch> toCompress)
            throws Refusal {
        QueueContext context = topic.context();
        BatchBody body = newBody();
        // A busy partition skips the smallest chunks, if it can pay for a larger one without waiting.
        int recordBytes = body.sizeOfNext(0, record.payloadBytes);
        int chunkBytes = context.chunks().chunkBytesFor(recordBytes, parked == null ? lastBatchBytes / 2 : 0);
        int bookkeepingBytes = record.future.bookkeepingBytes();
        FlushGroup cohort =
                parked == null ? context.joinCohort() : context.outstanding().join(parked.cohort());
        long cost = Batch.OVERHEAD_BYTES + costOfChunk(chunkBytes) + bookkeepingBytes;
        if (!purse.tryPay(account, cost)) {
            chunkBytes = context.chunks().chunkBytesFor(recordBytes, 0);
            cost = costOfLoneRecord(record.payloadBytes, record.future, context);
            if (!purse.tryPay(account, cost)) {
                context.outstanding().leave(cohort);
                return false;
            }
        }
        Batch batch;
        try {
            long createdNanos = parked == null ? context.clock().nanoTime() : parked.acceptedNanos();
            batch = new Batch(this, body, cohort, createdNanos, topic.sizing().capacityBytes());
            batch.append(record, chunkBytes, bookkeepingBytes);
            batches.addLast(batch);
        } catch (OutOfMemoryError noHeap) { // the caller hears of it; flush and close must not wait for this batch
            context.budget().release(account, cost);
            context.outstanding().leave(cohort);
            throw noHeap;
        }
        queuedBatches = batches.size();
        open = batch;
        sealIfFull(batch, toCompress);
        return true;
    }

    private void sealIfFull(Batch batch, List<Batch> toCompress) {
        if (batch.roomBytes() <= 0) {
            seal(batch, toCompress);
        }
    }

    private void seal(Batch batch, List<Batch> toCompress) {
        boolean hasCodec = topic.settings().codec() != Codec.NONE;
        lastBatchBytes = batch.body.rawBytes();
        lastBatchRecords = batch.recordCount();
        batch.seal(hasCodec);
        open = null;
        if (hasCodec) {
            toCompress.add(batch);
        }
    }

    private static long costOfChunk(int chunkBytes) {
        return chunkBytes == 0 ? 0 : (long) chunkBytes + BatchBody.CHUNK_OVERHEAD_BYTES;
    }
}
