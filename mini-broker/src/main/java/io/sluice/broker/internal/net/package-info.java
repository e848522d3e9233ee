/**
 * The broker's one thread, with its sockets and its clock. It drives {@code core}, and is the only way in for other
 * threads. Start at {@link io.sluice.broker.internal.net.NetworkLoop}.
 */
package io.sluice.broker.internal.net;
