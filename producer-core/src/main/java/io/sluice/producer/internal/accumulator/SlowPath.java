package io.sluice.producer.internal.accumulator;

import io.sluice.producer.Reason;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.routing.Routes;
import io.sluice.protocol.internal.record.BatchHeader;
import io.sluice.protocol.internal.record.RecordEncoder;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One record's way into a batch, or among its topic's unassigned records, when that takes memory or metadata. */
final class SlowPath {
    static final int NOT_CHOSEN = -1;

    /** A record that may go anywhere tries this many partitions before it waits, and again between ever longer waits. */
    private static final int KEYLESS_TRIES = 8;

    /** A record that borrows cannot change partition later, so it compares this many in case most are stalled. */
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
    private long waitedNanos;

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
        if (record.hasKey()) {
            topic.onKeyedRecord();
        }
    }

    /** Returns false, with nothing changed, if the buffer is full and the caller passed {@code REPORT_IF_FULL}. */
    boolean append(long maxWaitNanos) throws Refusal {
        try (reservation) {
            checkSize();

            int partitionsTried = 0;
            AppendResult result;
            while ((result = tryOnce()) != AppendResult.ACCEPTED) {
                if (result == AppendResult.STALE) {
                    reroute();
                } else if (routes != null && record.mayGoAnywhere(routes) && ++partitionsTried % KEYLESS_TRIES != 0) {
                    partition = routes.avoid(partition); // it should not wait behind a stalled partition
                } else if (context.isStopped()) {
                    throw context.stopped(); // after a breakdown the buffer may stay full for good
                } else if (maxWaitNanos == RecordAccumulator.REPORT_IF_FULL) {
                    return false;
                } else {
                    awaitMemory(context.callbacks().isInsideCallback() ? 0 : maxWaitNanos);
                }
            }

            return true;
        } catch (Refusal refusal) {
            throw refusal.withPartitionIfUnknown(partition == NOT_CHOSEN ? record.requestedPartition : partition);
        }
    }

    /** Borrows what the record lacks. Returns null if it lacked nothing, and else the future of the loan's cover. */
    @Nullable
    CompletableFuture<Void> appendOnCredit() throws Refusal {
        try (reservation) {
            checkSize();
            chooseLeastBacklogged();
            CompletableFuture<Void> covered = null;
            AppendResult result;
            while ((result = tryOnce()) != AppendResult.ACCEPTED) {
                if (result == AppendResult.STALE) {
                    reroute();
                } else if ((covered = reservation.borrowLacked()) == null) {
                    throw context.isStopped()
                            ? context.stopped()
                            : bufferFull("and sendPaced has lent as much again already");
                }
            }
            return covered;
        } catch (Refusal refusal) {
            throw refusal.withPartitionIfUnknown(partition == NOT_CHOSEN ? record.requestedPartition : partition);
        }
    }

    private void chooseLeastBacklogged() {
        long leastBytes = Long.MAX_VALUE;
        int candidate = partition;
        for (int i = 0; i < KEYLESS_LOAN_CHOICES && routes != null && record.mayGoAnywhere(routes); i++) {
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
        long bytes = (long) BatchHeader.BYTES + RecordEncoder.sizeOf(0, 0, record.payloadBytes);
        if (bytes > context.maxRequestBytes()) {
            throw tooLarge(bytes, "max.request.size", context.maxRequestBytes());
        }
        // Apache's client counts the batch's bytes alone. So does this, and an empty buffer then takes the bookkeeping
        // too.
        if (bytes > context.budget().capacityBytes()) {
            throw tooLarge(bytes, "buffer.memory", context.budget().capacityBytes());
        }
    }

    private void reroute() throws Refusal {
        topic = accumulator.topic(topic.name());
        routes = topic.routesInUse();
        if (routes != null) {
            record.askLatePartitioner(routes);
        }
        partition = routes == null ? NOT_CHOSEN : record.choosePartition(routes);
    }

    private AppendResult tryOnce() throws Refusal {
        if (routes == null || partition >= routes.partitionCount()) {
            AppendResult result = topic.unassigned().add(record, routes, reservation);
            PartitionQueue forSpool = topic.unassignedQueue();
            if (forSpool != null) {
                accumulator.preparer().compressHere(forSpool);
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

    /** Returns when the record is worth another try. */
    private void awaitMemory(long maxWaitNanos) throws Refusal {
        if (maxWaitNanos == 0) {
            throw bufferFull("and this call may not wait");
        }
        long leftNanos = maxWaitNanos - waitedNanos;
        long sliceNanos = Math.min(LAST_KEYLESS_WAIT_NANOS, FIRST_KEYLESS_WAIT_NANOS + waitedNanos);
        long waitNanos = routes != null && record.mayGoAnywhere(routes) ? Math.min(leftNanos, sliceNanos) : leftNanos;
        if (leftNanos > 0 && awaitReservation(waitNanos)) {
            return;
        }
        if (context.isStopped()) {
            throw context.stopped();
        }
        if (waitNanos == leftNanos) {
            throw bufferFull("even after " + TimeUnit.NANOSECONDS.toMillis(maxWaitNanos) + " ms (max.block.ms)");
        }
    }

    private boolean awaitReservation(long waitNanos) throws Refusal {
        long startNanos = context.clock().nanoTime();
        try {
            return reservation.awaitLacked(waitNanos);
        } catch (InterruptedException interrupted) {
            throw Refusal.interrupted("buffer space");
        } finally {
            long nowNanos = context.clock().nanoTime();
            waitedNanos += nowNanos - startNanos;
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
