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
     * When the next request for these ready partitions should leave. Those that did not fit into the last request
     * would gain nothing by waiting.
     */
    long nextRequestNanos(PartitionList ready) {
        if (ready.unpaced > 0 || overflowed) {
            return 0;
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
        return lastAnswerNanos + pacer.latencyNanos() / parts;
    }

    void onSending(boolean expectsResponse, boolean leavesPartitionsOut, long nowNanos) {
        if (expectsResponse) {
            pacer.onSent(hasHeldBatches, nowNanos);
        }
        if (leader.callersWaitForMemory()) {
            lastShortOfMemoryNanos = nowNanos;
        }
        isLimitedByMemory =
                leader.width.usesLargeRequests() && nowNanos - lastShortOfMemoryNanos < 3 * pacer.latencyNanos();
        hasHeldBatches = false;
        overflowed = leavesPartitionsOut;
    }

    /** @param wasAwaited whether threads wait for the request's records, and may send more as soon as they hear */
    void onAnswered(boolean wasAwaited, long sentNanos, long nowNanos) {
        pacer.onAnswered(sentNanos, nowNanos);
        lastAnswerNanos = nowNanos;
        if (wasAwaited) {
            pacer.pauseUntil(leader.callers.pauseEndNanos(pacer.serviceNanos(), nowNanos));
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
}
