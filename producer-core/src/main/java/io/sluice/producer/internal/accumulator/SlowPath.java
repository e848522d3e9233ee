package io.sluice.producer.internal.accumulator;

import io.sluice.producer.Reason;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.routing.Routes;
import io.sluice.protocol.internal.record.BatchHeader;
import io.sluice.protocol.internal.record.RecordEncoder;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One record's way into a batch, or among its topic's unrouted records, when that takes memory or metadata. */
final class SlowPath {
    static final int NOT_CHOSEN = -1;

    /** A record that may go anywhere tries this many partitions before it waits, and again between ever longer waits. */
    private static final int KEYLESS_TRIES = 8;

    /** A loan cannot move, so for one the choice is wider: even where most partitions are stuck, it finds another. */
    private static final int KEYLESS_LOAN_CHOICES = 32;

    private static final long FIRST_KEYLESS_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long LAST_KEYLESS_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final RecordAccumulator accumulator;
    private final QueueContext context;
    private final SerializedRecord record;
    private final Reservation reservation;
    private TopicQueues topic;
    private @Nullable Routes routes;
    private int partition;

    /** Goes on from the routes, and the partition, with which the fast path gave up. */
    SlowPath(
            RecordAccumulator accumulator,
            TopicQueues topic,
            SerializedRecord record,
            @Nullable Routes routes,
            int partition) {
        this.accumulator = accumulator;
        this.context = topic.context();
        this.record = record;
        this.reservation = Reservation.empty(context.budget());
        this.topic = topic;
        this.routes = routes;
        this.partition = partition;
    }

    /** Returns false, with nothing changed, if the buffer is full and the caller has asked to hear that alone. */
    boolean append(long maxWaitNanos) throws Refusal {
        try (reservation) {
            checkSize();
            if (tryPlace() || tryOtherPartitions()) {
                return true;
            }
            if (context.isStopped()) {
                throw context.stopped(); // after a breakdown the buffer may stay full for good
            }
            if (maxWaitNanos == RecordAccumulator.REPORT_IF_FULL) {
                return false;
            }
            waitAndPlace(context.callbacks().isInsideCallback() ? 0 : maxWaitNanos);
            return true;
        } catch (Refusal refusal) {
            throw refusal.orAt(partition == NOT_CHOSEN ? record.requestedPartition : partition);
        }
    }

    /** Borrows what the record lacks. Returns null if it lacked nothing, and else the future of the loan's cover. */
    @Nullable
    CompletableFuture<Void> appendOnCredit() throws Refusal {
        try (reservation) {
            checkSize();
            chooseLeastBacklogged();
            CompletableFuture<Void> covered = null;
            while (!tryPlace()) {
                covered = reservation.borrowLacked();
                if (covered == null) {
                    throw bufferFull("and sendPaced has lent as much again already");
                }
            }
            return covered;
        } catch (Refusal refusal) {
            throw refusal.orAt(partition == NOT_CHOSEN ? record.requestedPartition : partition);
        }
    }

    private void chooseLeastBacklogged() {
        long leastBytes = Long.MAX_VALUE;
        int candidate = partition;
        for (int i = 0; i < KEYLESS_LOAN_CHOICES && routes != null && isKeyless(); i++) {
            long bytes =
                    context.budget().backlogBytes(topic.queue(routes, candidate).account());
            if (bytes < leastBytes) {
                leastBytes = bytes;
                partition = candidate;
            }
            candidate = routes.avoid(candidate);
        }
    }

    private void checkSize() throws Refusal {
        long bytes = (long) BatchHeader.BYTES + RecordEncoder.sizeOf(0, 0, record.payloadBytes());
        if (bytes > context.maxRequestBytes()) {
            throw tooLarge(bytes, "max.request.size", context.maxRequestBytes());
        }
        long cost = UnroutedRecord.costOf(record, context);
        if (cost > context.budget().capacityBytes()) {
            throw tooLarge(cost, "buffer.memory", context.budget().capacityBytes());
        }
    }

    /** Returns false if there is no memory for the record. */
    private boolean tryPlace() throws Refusal {
        AppendResult result = tryOnce();
        while (result == AppendResult.STALE) {
            topic = accumulator.topic(topic.name());
            routes = topic.routesInUse();
            if (routes != null) {
                record.askLatePartitioner(routes);
            }
            partition = routes == null ? NOT_CHOSEN : record.choosePartition(topic, routes, record.payloadBytes());
            result = tryOnce();
        }
        return result == AppendResult.ACCEPTED;
    }

    private AppendResult tryOnce() throws Refusal {
        if (routes == null || partition >= routes.partitionCount()) {
            AppendResult result = topic.unrouted().add(record, routes, reservation);
            PartitionQueue unplaced = topic.unplacedQueue();
            if (unplaced != null) {
                accumulator.preparer().compressHere(unplaced);
            }
            return result;
        }
        PartitionQueue queue = topic.queue(routes, partition);
        try {
            return queue.append(record, null, reservation);
        } finally {
            accumulator.preparer().compressHere(queue);
        }
    }

    /** A record that may go anywhere should not wait behind a stalled partition. */
    private boolean tryOtherPartitions() throws Refusal {
        for (int tries = 1; tries < KEYLESS_TRIES && routes != null && isKeyless(); tries++) {
            partition = routes.avoid(partition);
            if (tryPlace()) {
                return true;
            }
        }
        return false;
    }

    private boolean isKeyless() {
        return routes != null && record.mayGoAnywhere(routes);
    }

    private void waitAndPlace(long maxWaitNanos) throws Refusal {
        if (maxWaitNanos == 0) {
            throw bufferFull("and this call may not wait");
        }
        long startNanos = context.clock().nanoTime();
        try {
            long sliceNanos = FIRST_KEYLESS_WAIT_NANOS;
            boolean placed = false;
            while (!placed) {
                long leftNanos = maxWaitNanos - (context.clock().nanoTime() - startNanos);
                long waitNanos = isKeyless() ? Math.min(leftNanos, sliceNanos) : leftNanos;
                sliceNanos = Math.min(2 * sliceNanos, LAST_KEYLESS_WAIT_NANOS);
                if (leftNanos > 0 && awaitMemory(waitNanos)) {
                    placed = tryPlace();
                } else if (context.isStopped()) {
                    throw context.stopped();
                } else if (waitNanos == leftNanos) {
                    throw bufferFull(
                            "even after " + TimeUnit.NANOSECONDS.toMillis(maxWaitNanos) + " ms (max.block.ms)");
                } else {
                    placed = tryOtherPartitions();
                }
            }
        } catch (InterruptedException interrupted) {
            throw Refusal.interrupted("buffer space");
        }
    }

    /** The wait is counted here, before the record is placed: after that nothing may fail. */
    private boolean awaitMemory(long waitNanos) throws InterruptedException {
        long startNanos = context.clock().nanoTime();
        try {
            return reservation.awaitLacked(waitNanos);
        } finally {
            long nowNanos = context.clock().nanoTime();
            accumulator.metrics().bufferWaited(nowNanos - startNanos, nowNanos);
        }
    }

    private Refusal bufferFull(String waited) {
        MemoryBudget budget = context.budget();
        String whyLimited = budget.whyLimited();
        if (whyLimited != null) {
            return new Refusal(
                    Reason.BUFFER_FULL, whyLimited + ", " + waited + "; see partitionStatus() for what is stuck");
        }
        return new Refusal(
                Reason.BUFFER_FULL,
                "buffer.memory (" + budget.capacityBytes() + ") has no room for this partition, " + waited + "; "
                        + budget.freeBytes() + " bytes are free or kept for partitions that are making progress."
                        + context.callbacks()
                                .watch()
                                .describeDelay(context.clock().nanoTime())
                        + " Send more slowly, raise buffer.memory, or see partitionStatus() for what is stuck");
    }

    private Refusal tooLarge(long bytes, String setting, long limit) {
        return new Refusal(
                Reason.TOO_LARGE, "it needs " + bytes + " bytes; shrink it or raise " + setting + " (" + limit + ")");
    }
}
