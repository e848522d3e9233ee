/**
 * TLS as a transport under a framed connection, on the JDK's {@code SSLEngine}. It belongs to the thread of its
 * selector, and touches only its channel and its engine. Start at
 * {@link io.sluice.protocol.internal.tls.TlsTransport}.
 */
package io.sluice.protocol.internal.tls;
