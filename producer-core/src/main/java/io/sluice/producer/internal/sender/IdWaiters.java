package io.sluice.producer.internal.sender;

import io.sluice.producer.internal.completion.RecordFailure;

/** Whoever holds records that need a producer id. */
public interface IdWaiters {
    boolean anyWaitsForPermission();

    void retryWaitingForPermission(long nowNanos);

    /** The cluster has refused an id, and asking again at once would not help. */
    void failWaitingForPermission(RecordFailure failure, long nowNanos);
}
