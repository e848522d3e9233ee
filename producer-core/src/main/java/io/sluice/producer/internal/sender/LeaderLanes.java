package io.sluice.producer.internal.sender;

import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.pacing.WaitingCallers;
import io.sluice.producer.internal.pacing.Width;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The lanes to one leader, and which partition takes which. There is the main lane, on the broker's first connection; the
 * lanes that {@link Width} adds for a backlog; and the slow lane. A partition whose lane is not connected takes the main
 * one, so an extra connection that cannot be made fails nothing.
 *
 * <p>The slow lane is for partitions that wait for a slow follower. A broker answers a request only when all its
 * partitions are replicated, and reads nothing more from the connection meanwhile, so one such partition would hold up all
 * the others. Requests on the other lanes therefore carry a timeout of a few times their usual latency. When it is over,
 * the broker acknowledges the partitions that are replicated and answers {@code REQUEST_TIMED_OUT} for the rest. Those are
 * sent again on the slow lane, with the whole of {@code request.timeout.ms}, and the broker recognises the duplicates.
 */
final class LeaderLanes {
    private static final int LATENCIES_PER_SHORT_TIMEOUT = 8;

    /** A follower's pause for garbage collection should not cause a resend. */
    private static final long MIN_SHORT_TIMEOUT_NANOS = TimeUnit.MILLISECONDS.toNanos(300);

    /** The followers of a topic that was just created may take over a second to begin fetching. */
    private static final long FIRST_SHORT_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(2);

    final Broker broker;
    final Lane main;
    final Width width;
    final RequestSizing sizing;
    final WaitingCallers callers;

    private final Lanes.Limits limits;
    private final MemoryBudget budget;

    /** The main lane, and then those for a backlog. */
    private final List<Lane> shared = new ArrayList<>(1);

    private @Nullable Lane slow;
    private int partitionsSeen;
    private long lastSharedAnswerNanos;

    LeaderLanes(Broker broker, Lanes.Limits limits, RequestSizing sizing, MemoryBudget budget, WaitingCallers callers) {
        this.callers = callers;
        this.budget = budget;
        this.broker = broker;
        this.limits = limits;
        this.sizing = sizing;
        this.width = new Width(limits.sharedLanes(), sizing.quickAnswerNanos());
        this.main = new Lane(this, broker.connection(), limits.maxInFlight());
        shared.add(main);
    }

    /** Takes on a partition that this broker has come to lead. */
    void add(PartitionState<?> partition) {
        partition.lanes = this;
        partition.placeAtLeader = partitionsSeen++ & Integer.MAX_VALUE;
        partition.waitsForSlowReplica = false;
    }

    Lane laneFor(PartitionState<?> partition, long nowNanos) {
        int place = partition.placeAtLeader % width.connections();
        Lane lane = partition.waitsForSlowReplica ? slow : place < shared.size() ? shared.get(place) : null;
        return lane != null && lane.takesPartitions(nowNanos) ? lane : main;
    }

    boolean callersWaitForMemory() {
        return budget.isExhausted();
    }

    long fillBytes() {
        return sizing.fillBytes(width.usesLargeRequests());
    }

    /**
     * How long the broker should wait for the replicas of a request on this lane. A timeout that is over half of the whole
     * would spare the other partitions little, and leave the resend too little time before its records expire.
     */
    long timeoutNanos(Lane lane, long nowNanos) {
        boolean mayBeShort = limits.hasSlowLane()
                && partitionsSeen > 1
                && (slow == null || (!lane.equals(slow) && !slow.isOutOfOrder(nowNanos)));
        long shortNanos = shortTimeoutNanos(lane);
        return mayBeShort && shortNanos <= limits.timeoutNanos() / 2 ? shortNanos : limits.timeoutNanos();
    }

    long wholeTimeoutNanos() {
        return limits.timeoutNanos();
    }

    boolean isShort(long timeoutNanos) {
        return timeoutNanos < limits.timeoutNanos();
    }

    /** The slow lane's latency is a follower's, which no width helps. */
    void onRequestsFull(Lane lane, long requestBytes, long nowNanos) {
        if (!lane.equals(slow)) {
            width.onRequestsFull(requestBytes, lane.pacer.latencyNanos(), nowNanos);
        }
    }

    void onAnswered(Lane lane, long requestBytes, Width.Backlog backlog, boolean throttled, long nowNanos) {
        if (throttled) {
            width.onThrottled(nowNanos);
        }
        if (lane.equals(slow)) {
            return;
        }
        lastSharedAnswerNanos = nowNanos;
        width.onAnswered(requestBytes, backlog, lane.pacer.latencyNanos(), nowNanos);
        for (int place = 1; place < Math.min(width.connections(), partitionsSeen); place++) {
            if (place == shared.size()) {
                shared.add(newLane(place));
            }
            shared.get(place).dial(0, nowNanos);
        }
    }

    /**
     * The partition was not replicated within a short timeout. It waits a moment for the slow lane to connect, since a resend on
     * the main lane would hold up the other partitions again.
     */
    void onSlowReplica(PartitionState<?> partition, long nowNanos) {
        partition.waitsForSlowReplica = true;
        if (slow == null) {
            slow = newLane(limits.sharedLanes());
        }
        slow.dial(minShortTimeoutNanos(), nowNanos);
    }

    /**
     * A partition leaves the slow lane once a batch of it is acknowledged in the usual time. It also does if the other lanes
     * had no answer meanwhile: then the whole broker is slow, and they need the traffic to learn its new latency.
     */
    void onAcknowledged(PartitionState<?> partition, long sentNanos, long nowNanos) {
        if (partition.waitsForSlowReplica
                && (nowNanos - sentNanos < shortTimeoutNanos(main) / 2 || lastSharedAnswerNanos <= sentNanos)) {
            partition.waitsForSlowReplica = false;
        }
    }

    private Lane newLane(int number) {
        return new Lane(this, broker.extraConnection(number), limits.maxInFlight());
    }

    private long shortTimeoutNanos(Lane lane) {
        long latencyNanos = lane.pacer.latencyNanos();
        return latencyNanos == 0
                ? FIRST_SHORT_TIMEOUT_NANOS
                : Math.max(minShortTimeoutNanos(), LATENCIES_PER_SHORT_TIMEOUT * latencyNanos);
    }

    /** Whoever sets a small {@code request.timeout.ms} wants to wait less than the usual minimum. */
    private long minShortTimeoutNanos() {
        return Math.min(MIN_SHORT_TIMEOUT_NANOS, limits.timeoutNanos() / 4);
    }
}
