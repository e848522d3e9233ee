package io.sluice.broker.internal.net;

import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * How the nodes listen.
 *
 * @param firstPort the port of node 0, with the others after it; or 0 for any free ports
 * @param tls null for plain text
 */
public record NetworkOptions(
        String bindHost,
        String advertisedHost,
        int firstPort,
        @Nullable SSLContext tls,
        boolean needsClientCertificate,
        int maxRequestBytes) {}
