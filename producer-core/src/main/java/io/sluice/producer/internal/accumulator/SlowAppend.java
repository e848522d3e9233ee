package io.sluice.producer.internal.accumulator;

import io.sluice.producer.Reason;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.producer.internal.routing.Routes;
import io.sluice.protocol.internal.record.BatchHeader;
import io.sluice.protocol.internal.record.RecordWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One record's way into a batch or the parking, when that takes memory. */
final class SlowAppend {
    static final int NOT_CHOSEN = -1;

    /** A record that may go anywhere tries this many partitions before it waits, and again between ever longer waits. */
    private static final int KEYLESS_TRIES = 8;

    private static final long FIRST_KEYLESS_WAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long LAST_KEYLESS_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final QueueContext context;
    private final BatchPreparer preparer;
    private final ProducerMetrics metrics;
    private final TopicQueues topic;
    private final SerializedRecord record;
    private @Nullable Routes routes;
    private int partition;

    SlowAppend(
            BatchPreparer preparer,
            ProducerMetrics metrics,
            TopicQueues topic,
            SerializedRecord record,
            @Nullable Routes routes,
            int partition) {
        this.context = topic.context();
        this.preparer = preparer;
        this.metrics = metrics;
        this.topic = topic;
        this.record = record;
        this.routes = routes;
        this.partition = partition;
    }

    void run(long maxWaitNanos) throws Refusal {
        try (Reservation purse = Reservation.empty(context.budget())) {
            checkSize();
            if (!tryPlace(purse) && !tryOtherPartitions(purse)) {
                waitAndPlace(purse, context.callbacks().isInsideCallback() ? 0 : maxWaitNanos);
            }
        } catch (Refusal refusal) {
            throw refusal.at(partition == NOT_CHOSEN ? record.requestedPartition : partition);
        }
    }

    private void checkSize() throws Refusal {
        long bytes = (long) BatchHeader.BYTES + RecordWriter.sizeOf(0, 0, record.payloadBytes);
        if (bytes > context.maxRequestBytes()) {
            throw tooLarge(bytes, "max.request.size", context.maxRequestBytes());
        }
        long cost = UnroutedRecord.costOf(record, context);
        if (cost > context.budget().capacityBytes()) {
            throw tooLarge(cost, "buffer.memory", context.budget().capacityBytes());
        }
    }

    private boolean tryPlace(Reservation purse) throws Refusal {
        while (routes == null || partition >= routes.partitionCount()) {
            UnroutedRecords.Result result = topic.unrouted().park(record, routes, purse);
            if (result != UnroutedRecords.Result.REROUTE) {
                return result == UnroutedRecords.Result.PARKED;
            }
            routes = topic.routes();
            partition = routes == null
                    ? NOT_CHOSEN
                    : topic.choose(routes, record.requestedPartition, record.key, record.payloadBytes);
        }
        List<Batch> toCompress = new ArrayList<>(0);
        try {
            return topic.queue(routes, partition).append(record, null, purse, toCompress);
        } finally {
            preparer.compressHere(toCompress);
        }
    }

    /** A record that may go anywhere should not wait behind a stalled partition. */
    private boolean tryOtherPartitions(Reservation purse) throws Refusal {
        for (int tries = 1; tries < KEYLESS_TRIES; tries++) {
            if (routes == null || !isKeyless()) {
                return false;
            }
            partition = routes.avoid(partition);
            if (tryPlace(purse)) {
                return true;
            }
        }
        return false;
    }

    private boolean isKeyless() {
        return routes != null && routes.isKeyless(record.requestedPartition, record.key);
    }

    private void waitAndPlace(Reservation purse, long maxWaitNanos) throws Refusal {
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
                if (leftNanos > 0 && purse.refill(waitNanos)) {
                    placed = tryPlace(purse);
                } else if (context.outstanding().isClosed()) {
                    throw Refusal.closed();
                } else if (waitNanos == leftNanos) {
                    throw bufferFull(
                            "even after " + TimeUnit.NANOSECONDS.toMillis(maxWaitNanos) + " ms (max.block.ms)");
                } else {
                    placed = tryOtherPartitions(purse);
                }
            }
        } catch (InterruptedException interrupted) {
            throw Refusal.interrupted("buffer space");
        } finally {
            long nowNanos = context.clock().nanoTime();
            metrics.bufferWaited(nowNanos - startNanos, nowNanos);
        }
    }

    private Refusal bufferFull(String waited) {
        MemoryBudget budget = context.budget();
        return new Refusal(
                Reason.BUFFER_FULL,
                "buffer.memory (" + budget.capacityBytes() + ") has no room for this partition, " + waited + "; "
                        + budget.freeBytes() + " bytes are free or kept for partitions that are making progress."
                        + " Send more slowly, raise buffer.memory, or see partitionStatus() for what is stuck");
    }

    private Refusal tooLarge(long bytes, String setting, long limit) {
        return new Refusal(
                Reason.TOO_LARGE, "it needs " + bytes + " bytes; shrink it or raise " + setting + " (" + limit + ")");
    }
}
