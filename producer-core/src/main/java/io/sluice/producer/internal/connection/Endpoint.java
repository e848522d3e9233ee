package io.sluice.producer.internal.connection;

import java.net.InetSocketAddress;

/** An address to dial, and the name by which TLS and Kerberos know the broker there. */
record Endpoint(String host, InetSocketAddress address) {}
