package io.sluice.producer.internal.connection;

import io.sluice.protocol.internal.wire.ApiKey;

/** News of a {@link BrokerConnection}, told on the Sender thread. */
public interface ConnectionListener {
    /** It takes requests: newly connected, or authenticated again. */
    void onReady(BrokerConnection connection, long nowNanos);

    /** It broke, or no address would serve. Its exchanges have been failed already, and it is backing off. */
    void onFailed(BrokerConnection connection, ConnectionFailure failure, long nowNanos);

    /** A new link became ready. Paired with one {@link #onClosed}. */
    default void onOpened(BrokerConnection connection) {}

    /** That link is gone, for whatever reason. */
    default void onClosed(BrokerConnection connection) {}

    /** A request was answered, or, with no bytes in, written if it expects no answer. */
    default void onExchange(BrokerConnection connection, ApiKey api, int bytesOut, int bytesIn, long latencyNanos) {}

    default void onThrottled(BrokerConnection connection, int throttleMillis) {}
}
