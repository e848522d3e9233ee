package io.sluice.producer.internal.transaction;

import java.util.concurrent.TimeUnit;

/**
 * Times the requests that follow an EndTxn. The coordinator answers EndTxn before it has written the markers, and until
 * it has, refuses the next transaction with CONCURRENT_TRANSACTIONS. That takes two replications, so a fixed backoff
 * either wastes requests on a slow cluster or time on a fast one. This class learns how long it takes. Sender thread only.
 */
final class MarkerWait {
    private static final long MIN_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private final long maxPauseNanos;

    /** How long after an EndTxn's answer the coordinator is expected to be free. */
    private long expectedNanos;

    /** When the wait began, if there is one. */
    private long startNanos;

    private boolean followsEndTxn;
    private boolean wasRefused;
    private long endNanos;

    MarkerWait(long maxPauseNanos) {
        this.maxPauseNanos = maxPauseNanos;
    }

    /** No request should leave before this. */
    long endNanos() {
        return endNanos;
    }

    boolean markersMayBePending(long nowNanos) {
        return followsEndTxn && (wasRefused || nowNanos - startNanos < 2 * (expectedNanos + MIN_PAUSE_NANOS));
    }

    void onTransactionEnded(long nowNanos) {
        followsEndTxn = true;
        wasRefused = false;
        startNanos = nowNanos;
        endNanos = nowNanos + expectedNanos;
    }

    /** The pause is a quarter of the time waited so far, which bounds both the time lost and the number of requests. */
    void onBusy(long nowNanos) {
        if (!followsEndTxn && !wasRefused) {
            startNanos = nowNanos;
        }
        wasRefused = true;
        endNanos = nowNanos + Math.min(Math.max((nowNanos - startNanos) / 4, MIN_PAUSE_NANOS), maxPauseNanos);
    }

    /**
     * After a refusal the expected time rises to what was needed, but at most doubles, so that one stalled marker does not
     * slow later transactions. Without a refusal it falls a little, to find out whether the cluster has become faster.
     */
    void onAccepted(long sentNanos) {
        if (followsEndTxn && wasRefused) {
            long limitNanos = Math.min(2 * expectedNanos + MIN_PAUSE_NANOS, maxPauseNanos);
            expectedNanos = Math.min(sentNanos - startNanos, limitNanos);
        } else if (followsEndTxn) {
            expectedNanos -= expectedNanos / 8;
        }
        followsEndTxn = false;
        wasRefused = false;
    }
}
