package io.sluice.producer.internal.connection;

/** Hears what happens to one {@link BrokerConnection}, on the Sender thread. */
public interface ConnectionListener {
    /** The id of the broker that the address should lead to, or a negative number if any broker of the cluster will do. */
    default int expectedNodeId() {
        return -1;
    }

    /** It takes requests: newly connected, or authenticated again. */
    default void onReady(long nowNanos) {}

    /** A connection that had been ready is gone, for whatever reason. */
    default void onClosed(long nowNanos) {}

    /** It broke, or could not be made. Its requests have been failed already, and it is backing off. */
    default void onFailed(ConnectionFailure failure, long nowNanos) {}

    /** A request was answered. One that expects no answer completes when it is written, with no bytes in. */
    default void onCompleted(int bytesOut, int bytesIn, long latencyNanos, int throttleMillis, long nowNanos) {}
}
