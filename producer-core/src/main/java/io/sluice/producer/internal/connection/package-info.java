/**
 * One connection to one broker: setting it up, pairing requests with responses, timeouts, throttling and reconnecting.
 * This is what {@code NetworkClient} does for one node in Apache's client.
 *
 * <p>Sender thread only. It reaches sockets and helper threads through the {@code network} package, and knows nothing of
 * topics or batches. Read {@link io.sluice.producer.internal.connection.BrokerConnection} first.
 */
package io.sluice.producer.internal.connection;
