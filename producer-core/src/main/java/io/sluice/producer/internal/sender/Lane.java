package io.sluice.producer.internal.sender;

import io.sluice.producer.internal.connection.BrokerConnection;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.pacing.Pacer;
import io.sluice.producer.internal.pacing.Width;

/** One connection to a leader as Produce requests use it. A partition is on one lane while it has anything in flight. */
final class Lane {
    private static final int LATENCIES_PER_RELEASE_OF_MEMORY = 25;
    private static final int LATENCIES_PER_REFILL = 3;

    final LeaderLanes leader;
    final BrokerConnection connection;
    final Pacer pacer;

    /** Whether ready partitions have had to wait since the last request. */
    boolean hasHeldBatches;

    /** Whether the last request was full before every ready partition had had its turn. */
    boolean overflowed;

    private boolean isLimitedByMemory;
    private long lastShortOfMemoryNanos = Long.MIN_VALUE / 2;
    private long lastAnswerNanos;
    private long nextDialNanos;
    private long awaitedUntilNanos;

    Lane(LeaderLanes leader, BrokerConnection connection, int maxInFlight) {
        this.leader = leader;
        this.connection = connection;
        this.pacer = new Pacer(maxInFlight);
    }

    Broker broker() {
        return leader.broker;
    }

    boolean isMain() {
        return connection.equals(leader.broker.connection());
    }

    /**
     * When the next request for these ready partitions should leave. Full batches, and those that did not fit into the last
     * request, wait only while a slow broker has enough to do.
     */
    long nextRequestNanos(PartitionList ready) {
        if (ready.unpaced > 0 || overflowed) {
            return leader.width.usesLargeRequests() && pacer.isBrokerSupplied() ? Pacer.AFTER_AN_ANSWER : 0;
        }
        if (!isLimitedByMemory) {
            return pacer.nextRequestNanos();
        }
        // The rate is now the part of the buffer that is in flight, per latency. A request that left with
        // the answer would carry half of it, and many small ones would waste it on half-empty chunks. So the
        // callers fill it again first.
        if (connection.inFlight() > 0) {
            return Pacer.AFTER_AN_ANSWER;
        }
        int parts = leader.callersWaitForMemory() ? LATENCIES_PER_RELEASE_OF_MEMORY : LATENCIES_PER_REFILL;
        return Math.max(lastAnswerNanos, pacer.nextRequestNanos()) + pacer.latencyNanos() / parts;
    }

    /** Whether callers have lately had to wait for the memory that a backlog holds. */
    boolean isLimitedByMemory() {
        return isLimitedByMemory;
    }

    void onSending(long requestBytes, boolean expectsResponse, boolean leavesPartitionsOut, long nowNanos) {
        if (expectsResponse) {
            pacer.onSent(hasHeldBatches, nowNanos);
        }
        if (overflowed && leavesPartitionsOut) {
            leader.onRequestsFull(this, requestBytes, nowNanos);
        }
        checkMemory(nowNanos);
        hasHeldBatches = false;
        overflowed = leavesPartitionsOut;
    }

    /** @param pausesForCallers whether threads wait for the request's records or memory, and may send more once they hear */
    void onAnswered(boolean pausesForCallers, long sentNanos, long nowNanos) {
        pacer.onAnswered(sentNanos, nowNanos);
        lastAnswerNanos = nowNanos;
        checkMemory(nowNanos); // The answer is about to free memory, so the next request may find no caller waiting.
        if (pausesForCallers) {
            long turnNanos = isLimitedByMemory ? pacer.latencyNanos() : pacer.serviceNanos();
            pacer.pauseUntil(leader.callers.pauseEndNanos(turnNanos, nowNanos));
        }
    }

    /**
     * Connects an extra lane. Its partitions can do without it, so a broker that limits connections is asked only now and then.
     *
     * @param patienceNanos how long they wait for it before they take the main lane
     */
    void dial(long patienceNanos, long nowNanos) {
        if (connection.state() == BrokerConnection.State.DISCONNECTED && nowNanos >= nextDialNanos) {
            nextDialNanos = nowNanos + Width.IDLE_NANOS;
            awaitedUntilNanos = nowNanos + patienceNanos;
            connection.connect(nowNanos);
        }
    }

    /** Whether this extra lane is connected, or is connecting and still worth waiting for. */
    boolean takesPartitions(long nowNanos) {
        return connection.isConnected()
                || (connection.state() == BrokerConnection.State.CONNECTING && nowNanos < awaitedUntilNanos);
    }

    long awaitedUntilNanos() {
        return awaitedUntilNanos;
    }

    /** Whether this extra lane is down, and may not be dialled yet. */
    boolean isOutOfOrder(long nowNanos) {
        return connection.state() == BrokerConnection.State.DISCONNECTED && nowNanos < nextDialNanos;
    }

    private void checkMemory(long nowNanos) {
        if (leader.callersWaitForMemory()) {
            lastShortOfMemoryNanos = nowNanos;
        }
        isLimitedByMemory =
                leader.width.usesLargeRequests() && nowNanos - lastShortOfMemoryNanos < 3 * pacer.latencyNanos();
    }
}
