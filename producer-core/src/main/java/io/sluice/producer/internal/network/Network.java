package io.sluice.producer.internal.network;

import java.net.InetSocketAddress;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/** Where links to brokers come from: sockets, or a simulation. Sender thread only. */
public interface Network {
    /**
     * Starts connecting to a resolved address. Whatever comes of it, even an instant failure, reaches the listener
     * after this call has returned.
     *
     * @param tls the client engine to secure the link with, or null for plaintext
     */
    Link open(InetSocketAddress address, @Nullable SSLEngine tls, LinkListener listener);
}
