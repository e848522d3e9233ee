/**
 * What the producer takes from the machine: sockets, DNS, clocks and helper threads, each behind a type that a simulation
 * can replace. {@code SocketNetwork} and {@code SocketLink} are the {@code Selector} and {@code KafkaChannel} of Apache's
 * client.
 *
 * <p>Sender thread only, unless a type says otherwise. It moves frames and never looks inside them. Read {@link
 * io.sluice.producer.internal.network.SocketNetwork} first.
 */
package io.sluice.producer.internal.network;
