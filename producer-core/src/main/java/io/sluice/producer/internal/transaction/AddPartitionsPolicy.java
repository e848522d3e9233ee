package io.sluice.producer.internal.transaction;

import java.util.concurrent.TimeUnit;

/**
 * Decides whether, under protocol v2, the producer adds partitions itself, as it must under v1. Sender thread only.
 *
 * <p>Left alone, each leader adds its own partitions on the first write. The coordinator takes one change at a time, each
 * for a replication, and a leader that finds it busy sleeps for 20 ms. So three leaders take at least three turns, and one
 * that comes before the last transaction's markers are written loses 20 ms too. One AddPartitionsToTxn for all partitions
 * takes a single turn, and the leaders then find nothing left to add. It costs a round trip to the coordinator.
 */
final class AddPartitionsPolicy {
    /** The default of the brokers' {@code add.partitions.to.txn.retry.backoff.ms}. */
    private static final long LEADERS_BACKOFF_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

    private static final int NO_LEADER = -1;

    private long shortestRoundTripNanos = Long.MAX_VALUE;
    private int firstLeaderId = NO_LEADER;
    private boolean hasSeveralLeaders;

    /** Stands in for this transaction's, which is not known yet when its first partition has records. */
    private boolean previousHadSeveralLeaders;

    void onAnswered(long roundTripNanos) {
        shortestRoundTripNanos = Math.min(shortestRoundTripNanos, roundTripNanos);
    }

    long shortestRoundTripNanos() {
        return shortestRoundTripNanos;
    }

    void onTransactionEnded() {
        if (firstLeaderId != NO_LEADER) {
            previousHadSeveralLeaders = hasSeveralLeaders;
        }
        firstLeaderId = NO_LEADER;
        hasSeveralLeaders = false;
    }

    /** Notes that the transaction writes to this leader, and says whether to add its partition by a request. */
    boolean addsByRequest(int leaderId, boolean markersMayBePending) {
        if (firstLeaderId == NO_LEADER) {
            firstLeaderId = leaderId;
        } else if (leaderId != NO_LEADER) {
            hasSeveralLeaders |= leaderId != firstLeaderId;
        }
        return shortestRoundTripNanos < LEADERS_BACKOFF_NANOS
                && (hasSeveralLeaders || previousHadSeveralLeaders || markersMayBePending);
    }
}
