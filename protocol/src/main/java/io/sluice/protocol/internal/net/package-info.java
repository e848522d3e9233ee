/**
 * Length-prefixed frames over a non-blocking socket, for both ends. A connection belongs to the thread of its
 * selector, and knows nothing of what its frames hold. Start at
 * {@link io.sluice.protocol.internal.net.FramedConnection}.
 */
package io.sluice.protocol.internal.net;
