package io.sluice.producer.internal.network;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;

/** DNS. Its methods block, so they are called through {@link Offload}. */
@FunctionalInterface
public interface Resolver {
    /** Every address of the host, in the order to try them; never empty. */
    List<InetAddress> resolve(String host) throws UnknownHostException;

    /** The name that a reverse lookup gives. */
    default String canonicalName(InetAddress address) {
        return address.getCanonicalHostName();
    }

    static Resolver system() {
        return host -> List.of(InetAddress.getAllByName(host));
    }
}
