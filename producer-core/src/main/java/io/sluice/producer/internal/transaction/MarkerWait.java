package io.sluice.producer.internal.transaction;

import java.util.concurrent.TimeUnit;

/**
 * Times the requests that follow an EndTxn. Sender thread only.
 *
 * <p>The coordinator answers EndTxn first. It then replicates the markers and its own last entry, and refuses the next
 * transaction with CONCURRENT_TRANSACTIONS meanwhile. Waiting that out in silence does not work: on an otherwise idle Kafka
 * 4.4 cluster the refusals end one replication after our next request, however late that comes. So we ask a few times per
 * replication, whose length the EndTxn has just shown.
 */
final class MarkerWait {
    /** The Sender's timers are no finer. */
    private static final long MIN_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** Even with no replicas, writing the markers takes the brokers some requests among themselves. */
    private static final long MIN_PENDING_NANOS = TimeUnit.MILLISECONDS.toNanos(2);

    /** Where a replication is shorter than any pause, this many refusals are followed by another request at once. */
    private static final int MAX_IMMEDIATE_RETRIES = 4;

    private final long maxPauseNanos;

    /** The lower of the last two samples, so that one slow EndTxn does not hold up the next transaction. */
    private long replicationNanos;

    private long lastSampleNanos;
    private boolean isWaiting;
    private long startNanos;
    private long endNanos;
    private int immediateRetries;

    MarkerWait(long maxPauseNanos) {
        this.maxPauseNanos = maxPauseNanos;
    }

    /** No request should leave before this. */
    long endNanos() {
        return endNanos;
    }

    /** Whether a write that left now could well find the coordinator busy. The brokers have the round trip's time too. */
    boolean markersMayBePending(long roundTripNanos, long nowNanos) {
        return isWaiting && nowNanos - startNanos + roundTripNanos < Math.max(4 * replicationNanos, MIN_PENDING_NANOS);
    }

    /** @param sampleNanos how long the EndTxn took beyond the link's round trip */
    void onTransactionEnded(long sampleNanos, long nowNanos) {
        replicationNanos = Math.min(sampleNanos, lastSampleNanos);
        lastSampleNanos = sampleNanos;
        startWaiting(nowNanos);
        boolean isWorthAPause = replicationNanos > 3 * MIN_PAUSE_NANOS;
        endNanos = nowNanos + (isWorthAPause ? Math.min(replicationNanos, maxPauseNanos) : 0);
    }

    /** The pause also grows with the time waited, so that a stalled marker draws few requests. */
    void onBusy(long nowNanos) {
        if (!isWaiting) {
            startWaiting(nowNanos);
        }
        if (replicationNanos < MIN_PAUSE_NANOS && immediateRetries < MAX_IMMEDIATE_RETRIES) {
            immediateRetries++;
            endNanos = nowNanos;
            return;
        }
        long pauseNanos = Math.max(replicationNanos / 4, (nowNanos - startNanos) / 8);
        endNanos = nowNanos + Math.min(Math.max(pauseNanos, MIN_PAUSE_NANOS), maxPauseNanos);
    }

    void onAccepted() {
        isWaiting = false;
    }

    private void startWaiting(long nowNanos) {
        isWaiting = true;
        startNanos = nowNanos;
        immediateRetries = 0;
    }
}
