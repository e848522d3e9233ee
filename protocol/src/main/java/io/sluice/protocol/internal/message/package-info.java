/**
 * The messages with which a producer connects, finds leaders and writes. Each is a record that describes its fields
 * once, for the producer and the mini-broker. They use only {@code wire}, on any thread. Start at
 * {@link io.sluice.protocol.internal.message.Frames}.
 */
package io.sluice.protocol.internal.message;
