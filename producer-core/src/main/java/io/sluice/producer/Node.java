package io.sluice.producer;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A broker.
 *
 * @param id its id in the cluster
 * @param host the name that it advertises
 * @param port the port that it advertises
 * @param rack its rack, or null
 */
public record Node(int id, String host, int port, @Nullable String rack) {
    private static final Node NONE = new Node(-1, "", -1);

    public Node(int id, String host, int port) {
        this(id, host, port, null);
    }

    /** Stands in where there is no broker. */
    public static Node noNode() {
        return NONE;
    }

    /** Whether the address is unknown, as for a replica that is offline. */
    public boolean isEmpty() {
        return host.isEmpty() || port < 0;
    }

    public String idString() {
        return Integer.toString(id);
    }

    public boolean hasRack() {
        return rack != null;
    }

    // Written out because the generated methods are linked at first use, which slows a new JVM's first send.
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Node that
                && id == that.id
                && port == that.port
                && host.equals(that.host)
                && Objects.equals(rack, that.rack);
    }

    @Override
    public int hashCode() {
        return Objects.hash(id, host, port, rack);
    }

    @Override
    public String toString() {
        return host + ":" + port + " (id: " + id + " rack: " + rack + ")";
    }
}
