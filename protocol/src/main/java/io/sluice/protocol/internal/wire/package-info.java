/**
 * The protocol's primitive types, API keys and error codes. A reader or writer serves one message on one thread, and
 * uses no other package. Start at {@link io.sluice.protocol.internal.wire.WireWriter}.
 */
package io.sluice.protocol.internal.wire;
