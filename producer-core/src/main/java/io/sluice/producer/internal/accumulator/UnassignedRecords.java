package io.sluice.producer.internal.accumulator;

import io.sluice.producer.internal.completion.CallbackRunner;
import io.sluice.producer.internal.completion.RecordNumber;
import io.sluice.producer.internal.completion.RecordOwner;
import io.sluice.producer.internal.completion.RecordPromise;
import io.sluice.producer.internal.memory.Account;
import io.sluice.producer.internal.routing.Routes;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A topic's records that cannot be assigned to a partition until metadata comes, in the order in which they were sent.
 * They are why the SDK's {@code send} need not wait for it. The {@link Assigner} has them moved into batches.
 *
 * <p>The monitor guards them. New routes come into use under it, after the records have moved, so that no later record
 * overtakes one that waited. The Sender reads their number and their age without the lock.
 */
@SuppressWarnings("NonAtomicVolatileUpdate") // the size changes only under the monitor
public final class UnassignedRecords implements RecordOwner {
    private static final long NONE = Long.MAX_VALUE;

    private final TopicQueues topic;
    private final Account account;
    private final Assigner assigner;

    @SuppressWarnings("JdkObsolete") // runs leave from the middle, and an ArrayDeque that cannot grow loses them all
    private final LinkedList<UnassignedRun> runs = new LinkedList<>();

    /** With a spool, the queue that batches the records which find no routes, so that they can be stored. */
    private volatile @Nullable PartitionQueue forSpool;

    private volatile int size;
    private volatile long oldestNanos = NONE;
    private volatile boolean awaited;

    UnassignedRecords(TopicQueues topic, QueueContext context) {
        this.topic = topic;
        this.account = new Account(context.budget().unassigned());
        this.assigner = new Assigner(topic, this);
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
        return !assigner.isBusy() && size > 0;
    }

    public void onLookupStarted() {
        assigner.onLookupStarted();
    }

    /** Removes the records accepted by then. */
    public synchronized List<UnassignedRun> takeToFail(long acceptedByNanos) {
        List<UnassignedRun> taken = takeWhile(run -> !run.hasAnyAfter(acceptedByNanos));
        if (!runs.isEmpty() && oldestNanos <= acceptedByNanos) {
            UnassignedRun older = runs.getFirst().splitOff(acceptedByNanos);
            taken.add(older);
            size -= older.size();
            oldestNanos = runs.getFirst().oldestNanos();
        }
        return taken;
    }

    /** Removes the records accepted by then whose partition does not exist, by metadata asked for after they came. */
    public List<UnassignedRun> takeWithoutPartition(long acceptedByNanos) {
        return needsMetadata()
                ? takeWhile(run -> run.cameBefore(acceptedByNanos, assigner.lookupsAnswered()))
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

    Assigner assigner() {
        return assigner;
    }

    /** The fast path of a spool whose cluster has never answered. */
    boolean appendIfRoom(
            int requestedPartition,
            RecordPromise promise,
            int payloadBytes,
            byte @Nullable [] key,
            byte @Nullable [] value,
            byte @Nullable [] headers) {
        PartitionQueue queue = forSpool;
        if (queue == null) return false;
        synchronized (queue) {
            return queue.isOpenFor(requestedPartition)
                    && queue.appendIfRoom(promise, payloadBytes, key, value, headers);
        }
    }

    boolean appendIfRoom(SerializedRecord record, RecordNumber number) {
        PartitionQueue queue = forSpool;
        if (queue == null) return false;
        synchronized (queue) {
            return queue.isOpenFor(record.requestedPartition) && queue.appendIfRoom(record, number);
        }
    }

    /** Keeps a copy of a record for which the routes, as the caller saw them, had no partition. */
    synchronized AppendResult add(SerializedRecord record, @Nullable Routes seen, Reservation reservation)
            throws Refusal {
        if (topic.isRetired() || !Objects.equals(topic.routesInUse(), seen)) {
            return AppendResult.STALE;
        }
        if (topic.isHalted(record.requestedPartition)) {
            throw Refusal.halted();
        }
        PartitionQueue queue = forSpool;
        if (seen == null && queue != null && record.latePartitioner == null) {
            return queue.append(record, null, reservation);
        }
        forSpool = null; // no later record may overtake this one
        long nowNanos = topic.context().clock().nanoTime();
        UnassignedRun last = runs.peekLast();
        if (last == null || !last.hasRoomFor(record, nowNanos)) {
            return startRun(record, last, reservation, nowNanos);
        }
        long cost = UnassignedRun.costOfAdding(record);
        if (!reservation.tryCover(account, cost)) {
            return AppendResult.NO_MEMORY;
        }
        last.add(record, cost, nowNanos, assigner.lookupsStarted());
        size++;
        reservation.spend();
        return AppendResult.ACCEPTED;
    }

    /** Retires the topic if it holds no record, here or in a queue, and returns whether it did. */
    synchronized boolean retireTopicIfEmpty() {
        return runs.isEmpty() && !assigner.isBusy() && topic.retireIfQueuesAreEmpty();
    }

    /** Puts routes into use, unless records wait that must be moved first. */
    synchronized boolean useIfEmpty(Routes routes) {
        if (runs.isEmpty()) {
            topic.use(routes);
        }
        return runs.isEmpty();
    }

    /**
     * Moves each record whose partition exists into a batch, and puts the routes into use. Returns false, having moved
     * nothing, while a partitioner has yet to be asked. It can be repeated after running out of memory.
     */
    synchronized boolean moveIntoBatches(Routes routes) throws Refusal {
        if (runs.stream().anyMatch(run -> run.latePartitioner != null)) {
            return false;
        }
        move(routes, null);
        if (awaited) {
            topic.queues().forEach(PartitionQueue::markAwaited);
        }
        topic.use(routes);
        awaited = false;
        return true;
    }

    /** Batches the records without a partition. A custom partitioner cannot be stored, so it stops at one that has one. */
    synchronized void moveIntoQueueForSpool() throws Refusal {
        if (topic.routesInUse() == null && !topic.isRetired()) {
            PartitionQueue queue = topic.makeUnassignedQueue();
            move(null, queue);
            forSpool = runs.isEmpty() ? queue : null;
        }
    }

    synchronized List<UnassignedRun> snapshot() {
        return List.copyOf(runs);
    }

    /** Returns false if the Sender has taken the run, to fail it. */
    synchronized boolean withdraw(UnassignedRun run) {
        boolean found = runs.remove(run);
        recount();
        return found;
    }

    private AppendResult startRun(
            SerializedRecord first, @Nullable UnassignedRun previous, Reservation reservation, long nowNanos)
            throws Refusal {
        QueueContext context = topic.context();
        int capacityBytes =
                UnassignedRun.bytesFor(first, previous, context.budget().capacityBytes());
        long cost = UnassignedRun.costOfNew(first, capacityBytes);
        if (!reservation.tryCover(account, cost)) {
            // A run for this record alone may still fit, and is all that it should wait for.
            return previous == null ? AppendResult.NO_MEMORY : startRun(first, null, reservation, nowNanos);
        }
        context.chunks().trim();
        UnassignedRun run = new UnassignedRun(topic, first, capacityBytes, nowNanos);
        run.add(first, cost, nowNanos, assigner.lookupsStarted());
        context.accept(run, null);
        try {
            runs.add(run);
            size++;
            if (runs.size() == 1) {
                oldestNanos = nowNanos;
                context.signals().onUnassignedChanged(topic);
            }
        } catch (OutOfMemoryError notKept) { // the caller hears of it, so flush and close must not wait for the record
            size -= runs.removeLastOccurrence(run) ? 1 : 0;
            oldestNanos = runs.isEmpty() ? NONE : oldestNanos;
            context.incomplete().remove(run);
            throw notKept;
        }
        reservation.spend();
        return AppendResult.ACCEPTED;
    }

    /** The records were accepted already, so their batches take whatever memory they need. */
    private void move(@Nullable Routes routes, @Nullable PartitionQueue withoutRoutes) throws Refusal {
        try (Reservation overdraft = Reservation.overdraft(topic.context().budget())) {
            for (Iterator<UnassignedRun> waiting = runs.iterator(); waiting.hasNext(); ) {
                UnassignedRun run = waiting.next();
                if (run.latePartitioner != null) {
                    return;
                }
                run.takeEach(record -> {
                    PartitionQueue queue = routes == null ? withoutRoutes : queueOf(record, routes);
                    return queue != null && queue.append(record, run, overdraft) == AppendResult.ACCEPTED;
                });
                if (run.size() == 0) {
                    waiting.remove();
                }
            }
        } finally {
            recount();
        }
    }

    private @Nullable PartitionQueue queueOf(SerializedRecord record, Routes routes) {
        int partition = record.choosePartition(routes);
        return partition < routes.partitionCount() ? topic.queue(routes, partition) : null;
    }

    private synchronized List<UnassignedRun> takeWhile(Predicate<UnassignedRun> condition) {
        List<UnassignedRun> taken = new ArrayList<>();
        while (!runs.isEmpty() && condition.test(runs.getFirst())) {
            size -= runs.getFirst().size();
            taken.add(runs.removeFirst());
        }
        oldestNanos = runs.isEmpty() ? NONE : runs.getFirst().oldestNanos();
        return taken;
    }

    private void recount() {
        oldestNanos = runs.isEmpty() ? NONE : runs.getFirst().oldestNanos();
        size = UnassignedRun.recordsIn(runs);
    }
}
