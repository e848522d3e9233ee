package io.sluice.producer.internal.accumulator;

import io.sluice.producer.internal.completion.CallbackRunner;
import io.sluice.producer.internal.completion.RecordNumber;
import io.sluice.producer.internal.completion.RecordOwner;
import io.sluice.producer.internal.completion.RecordPromise;
import io.sluice.producer.internal.memory.MemoryBudget.Account;
import io.sluice.producer.internal.routing.Routes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A topic's records that wait for metadata, in the order in which they came. This is why {@code send} need not wait.
 *
 * <p>The monitor guards them. New routes come into use under it, after the records have moved into batches, so no record
 * can overtake one that waited. The helper thread does that moving, and the Sender's ordinary questions take no lock.
 */
public final class UnroutedRecords implements RecordOwner {
    private static final long NONE = Long.MAX_VALUE;

    private interface Move {
        void run() throws Refusal;
    }

    private final TopicQueues topic;
    private final Account account;

    @SuppressWarnings("JdkObsolete") // records leave from the middle, and an ArrayDeque that cannot grow loses them all
    private final LinkedList<UnroutedRecord> records = new LinkedList<>();

    /** Takes the records that find no routes, once a spool has stopped them from waiting. */
    private volatile @Nullable PartitionQueue unplaced;

    private volatile int size;
    private volatile long oldestNanos = NONE;
    private volatile boolean awaited;

    // Written by the Sender.
    private volatile long lookupsStarted;
    private volatile long routesOffered;
    private boolean hasStoppedWaiting;

    // Written by the helper thread.
    private volatile long routesApplied;
    private volatile long lookupsAnswered;

    UnroutedRecords(TopicQueues topic, QueueContext context) {
        this.topic = topic;
        this.account = new Account(context.budget().unrouted());
    }

    public Account account() {
        return account;
    }

    public int size() {
        return size;
    }

    /** When the oldest record was accepted, or {@code Long.MAX_VALUE} if there is none. */
    public long oldestNanos() {
        return oldestNanos;
    }

    /** Whether records wait, and not just for the helper thread to apply the routes that have come. */
    public boolean needsMetadata() {
        return !isMoving() && size > 0;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // it has one writer
    public void onLookupStarted() {
        lookupsStarted++;
    }

    /** Removes the records accepted by then. */
    public synchronized List<UnroutedRecord> takeToFail(long acceptedByNanos) {
        return takeWhile(record -> record.acceptedNanos() <= acceptedByNanos);
    }

    /** Removes the records accepted by then whose partition does not exist, by metadata asked for after they came. */
    public List<UnroutedRecord> takeWithoutPartition(long acceptedByNanos) {
        return needsMetadata()
                ? takeWhile(record -> record.isCoveredBy(lookupsAnswered) && record.acceptedNanos() <= acceptedByNanos)
                : List.of();
    }

    @Override
    public void onAwaited() {
        awaited = true;
    }

    @Override
    public CallbackRunner callbacks() {
        return topic.context().callbacks();
    }

    /** The fast path of a spool whose cluster has never answered. */
    boolean appendIfRoom(
            int requestedPartition,
            RecordPromise promise,
            int payloadBytes,
            byte @Nullable [] key,
            byte @Nullable [] value,
            byte @Nullable [] headers) {
        PartitionQueue queue = unplaced;
        if (queue == null) return false;
        synchronized (queue) {
            return queue.isOpenFor(requestedPartition)
                    && queue.appendIfRoom(promise, payloadBytes, key, value, headers);
        }
    }

    boolean appendIfRoom(SerializedRecord record, RecordNumber number) {
        PartitionQueue queue = unplaced;
        if (queue == null) return false;
        synchronized (queue) {
            return queue.isOpenFor(record.requestedPartition) && queue.appendIfRoom(record, number);
        }
    }

    /** Keeps a copy of a record for which the routes, as the caller saw them, had no place. */
    synchronized AppendResult add(SerializedRecord record, @Nullable Routes seen, Reservation reservation)
            throws Refusal {
        QueueContext context = topic.context();
        if (topic.isRetired() || !Objects.equals(topic.routesInUse(), seen)) {
            return AppendResult.STALE;
        }
        if (topic.isHalted(record.requestedPartition)) {
            throw Refusal.halted();
        }
        PartitionQueue queue = unplaced;
        if (seen == null && queue != null && record.latePartitioner == null) {
            return queue.append(record, null, reservation);
        }
        unplaced = null; // no later record may overtake this one
        long cost = UnroutedRecord.costOf(record, context);
        if (!reservation.tryCover(account, cost)) {
            return AppendResult.NO_MEMORY;
        }
        context.chunks().trim();
        UnroutedRecord kept =
                new UnroutedRecord(topic, record.copyFor(this), context.clock().nanoTime(), lookupsStarted, cost);
        context.accept(kept, null);
        try {
            records.add(kept);
            recount();
            if (size == 1) {
                context.signals().onUnroutedChanged(topic);
            }
        } catch (OutOfMemoryError notKept) { // the caller hears of it, so flush and close must not wait for the record
            records.removeLastOccurrence(kept);
            recount();
            context.incomplete().remove(kept);
            throw notKept;
        }
        reservation.spend();
        return AppendResult.ACCEPTED;
    }

    /** Puts routes into use: at once if no record waits, and else once the helper thread has moved them all. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // it has one writer
    void apply(Routes routes, Executor helperThread, BatchPreparer preparer) {
        if (!isMoving() && useIfEmpty(routes)) {
            return;
        }
        long lookups = lookupsStarted;
        long serial = ++routesOffered;
        Move move = () -> {
            while (!moveIntoBatches(routes, lookups, serial)) {
                callbacks().runAsCallback(() -> askLatePartitioners(routes));
            }
        };
        moveLater(move, helperThread, preparer);
    }

    /** For a spool: has the records that wait, and later ones that find no routes, batched without a partition. */
    void stopWaiting(Executor helperThread, BatchPreparer preparer) {
        if (!hasStoppedWaiting) {
            hasStoppedWaiting = true;
            moveLater(this::moveIntoUnplacedQueue, helperThread, preparer);
        }
    }

    private void moveLater(Move move, Executor helperThread, BatchPreparer preparer) {
        helperThread.execute(() -> {
            QueueContext context = topic.context();
            while (true) {
                try {
                    move.run();
                    context.signals().onUnroutedChanged(topic);
                    topic.queues().forEach(preparer::compressHere);
                    return;
                } catch (OutOfMemoryError heapIsFull) {
                    context.clock().awaitMemory();
                } catch (Throwable broken) {
                    context.signals().onBroken(broken);
                    return;
                }
            }
        });
    }

    /** Retires the topic if it holds no record, here or in a queue, and returns whether it did. */
    synchronized boolean retireTopicIfEmpty() {
        return records.isEmpty() && !isMoving() && topic.retireIfQueuesAreEmpty();
    }

    private boolean isMoving() {
        return routesApplied < routesOffered;
    }

    private synchronized boolean useIfEmpty(Routes routes) {
        if (records.isEmpty()) {
            topic.use(routes);
        }
        return records.isEmpty();
    }

    /** Holds no lock meanwhile. If a partitioner's failure halts the topic, the records behind that one fail too. */
    private void askLatePartitioners(Routes routes) {
        Set<UnroutedRecord> placed = new HashSet<>();
        for (UnroutedRecord waiting : snapshot()) {
            try {
                waiting.record.askLatePartitioner(routes);
                placed.add(waiting);
            } catch (Refusal refusal) {
                LatePartitioner late = Objects.requireNonNull(waiting.record.latePartitioner);
                refuse(waiting, late, refusal);
                if (topic.isHalted(Routes.ANY_PARTITION)) {
                    snapshot().stream()
                            .filter(behind -> !placed.contains(behind))
                            .forEach(behind -> refuse(behind, late, Refusal.halted()));
                    return;
                }
            }
        }
    }

    private void refuse(UnroutedRecord waiting, LatePartitioner late, Refusal refusal) {
        if (withdraw(waiting)) {
            late.refuse(waiting.record.recipient, refusal.withPartitionIfUnknown(waiting.record.requestedPartition));
            waiting.release();
        }
    }

    private synchronized List<UnroutedRecord> snapshot() {
        return List.copyOf(records);
    }

    /** Returns false if the Sender has taken the record, to fail it. */
    private synchronized boolean withdraw(UnroutedRecord record) {
        boolean found = records.remove(record);
        recount();
        return found;
    }

    /**
     * Returns false, having moved nothing, while a partitioner has yet to be asked. It may be repeated: a record leaves
     * here only once it is safe in a batch.
     */
    private synchronized boolean moveIntoBatches(Routes routes, long lookups, long serial) throws Refusal {
        for (UnroutedRecord waiting : records) {
            if (waiting.record.latePartitioner != null) {
                return false;
            }
        }
        try (Reservation overdraft = Reservation.overdraft(topic.context().budget())) {
            for (Iterator<UnroutedRecord> waiting = records.iterator(); waiting.hasNext(); ) {
                UnroutedRecord unrouted = waiting.next();
                int partition = unrouted.record.choosePartition(routes);
                if (partition < routes.partitionCount()) {
                    topic.queue(routes, partition).append(unrouted.record, unrouted, overdraft);
                    waiting.remove();
                    unrouted.release();
                }
            }
        } finally {
            recount();
        }
        if (awaited) {
            topic.queues().forEach(PartitionQueue::markAwaited);
        }
        topic.use(routes);
        awaited = false;
        lookupsAnswered = lookups;
        routesApplied = serial;
        return true;
    }

    /** A custom partitioner cannot be stored, so its records wait on, and those behind them. */
    private synchronized void moveIntoUnplacedQueue() throws Refusal {
        if (topic.routesInUse() != null || topic.isRetired()) {
            return;
        }
        PartitionQueue queue = topic.makeUnplacedQueue();
        try (Reservation overdraft = Reservation.overdraft(topic.context().budget())) {
            while (!records.isEmpty() && records.getFirst().record.latePartitioner == null) {
                queue.append(records.getFirst().record, records.getFirst(), overdraft);
                records.removeFirst().release();
            }
        } finally {
            recount();
        }
        unplaced = records.isEmpty() ? queue : null;
    }

    private synchronized List<UnroutedRecord> takeWhile(Predicate<UnroutedRecord> condition) {
        List<UnroutedRecord> taken = new ArrayList<>();
        while (!records.isEmpty() && condition.test(records.getFirst())) {
            taken.add(records.removeFirst());
        }
        recount();
        return taken;
    }

    private void recount() {
        oldestNanos = records.isEmpty() ? NONE : records.getFirst().acceptedNanos();
        size = records.size();
    }
}
