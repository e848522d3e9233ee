package io.sluice.producer.internal.connection;

import io.sluice.producer.internal.config.Printable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** An address leads to another broker than the one that the metadata names, as when a pod's address has been reused. */
public final class WrongBrokerException extends IOException {
    private static final long serialVersionUID = 1L;
    private static final String ADVICE =
            ", so nothing is sent there. If this lasts, check DNS, proxies and advertised.listeners";

    private final @Nullable String clusterId;

    private WrongBrokerException(String message, @Nullable String clusterId) {
        super(message + ADVICE);
        this.clusterId = clusterId;
    }

    static WrongBrokerException ofOtherCluster(String found, String expected) {
        return new WrongBrokerException(
                "it belongs to cluster " + Printable.of(found) + ", not to " + Printable.of(expected), found);
    }

    /** A broker that refuses ApiVersions does not say who it is, or which of the two ids was wrong. */
    static WrongBrokerException ofOtherNode(String expectedCluster, int expectedNode) {
        return new WrongBrokerException(
                "it is not node " + expectedNode + " of cluster " + Printable.of(expectedCluster), null);
    }

    /** The other cluster's id, if the broker gave it. */
    public @Nullable String clusterId() {
        return clusterId;
    }
}
