package io.sluice.broker;

import static java.util.Objects.requireNonNull;

import io.sluice.broker.internal.cluster.Node;
import io.sluice.broker.internal.net.NetworkLoop;

/** One node of a {@link MiniBroker}, and what can happen to it. Each change is complete when its method returns. */
public final class BrokerNode {
    private final NetworkLoop loop;
    private final int id;

    BrokerNode(NetworkLoop loop, int id) {
        this.loop = loop;
        this.id = id;
    }

    /** The node's id in metadata, counted from 0. */
    public int id() {
        return id;
    }

    /** The port on which the node listens, or will again once it is started. */
    public int port() {
        return loop.call(core -> core.node(id).node().port());
    }

    /** The node's {@code host:port}. */
    public String address() {
        return loop.call(core -> {
            Node node = core.node(id).node();
            return (node.host().contains(":") ? "[" + node.host() + "]" : node.host()) + ":" + node.port();
        });
    }

    /**
     * Kills the node. Its connections close, new ones are refused, and in-sync replicas take over its partitions, without
     * whatever they had not copied.
     */
    public void stop() {
        loop.stopNode(id);
    }

    /** Starts a stopped node, on its old port and with its old logs. It rejoins as a follower where another leads. */
    public void start() {
        loop.startNode(id);
    }

    /** Suspends the node. It keeps its connections and its leaderships, but reads, answers and copies nothing. */
    public void freeze() {
        loop.run(core -> core.node(id).freeze());
    }

    /** Ends a freeze. The requests that piled up are carried out, even those that their clients gave up on. */
    public void thaw() {
        loop.run(core -> core.node(id).thaw());
    }

    /** Stops the node from copying its leaders. Writes with {@code acks=all} wait until it has left the in-sync set. */
    public void holdReplication() {
        loop.run(core -> core.node(id).holdReplication(true));
    }

    /** Undoes {@link #holdReplication}. The node catches up, and rejoins the in-sync sets. */
    public void resumeReplication() {
        loop.run(core -> core.node(id).holdReplication(false));
    }

    /** Has the node describe the cluster as it is now, whatever changes later. */
    public void freezeMetadata() {
        loop.run(core -> core.node(id).freezeMetadata(true));
    }

    /** Undoes {@link #freezeMetadata}. */
    public void thawMetadata() {
        loop.run(core -> core.node(id).freezeMetadata(false));
    }

    /** Closes the node's connections, and has it listen on another port. */
    public void moveToNewPort() {
        loop.moveNode(id);
    }

    /**
     * Closes the node's connections, and has its address lead to another node, of this cluster or of another, as when a pod's
     * address is reused. Metadata goes on giving that address for this node.
     */
    public void divertTo(BrokerNode other) {
        requireNonNull(other, "other");
        loop.divertNode(id, other.loop, other.id);
    }

    /** Undoes {@link #divertTo}. The connections that were diverted stay where they are. */
    public void endDiversion() {
        divertTo(this);
    }

    /** Closes the node's connections. It goes on accepting new ones. */
    public void dropConnections() {
        loop.run(core -> core.node(id).dropConnections());
    }

    /** Offers no version of the API above this one, as an older broker would; -1 takes the API away. */
    public void capVersion(Api api, int maxVersion) {
        requireNonNull(api, "api");
        Checks.within("The version", maxVersion, -1, Integer.MAX_VALUE);
        loop.run(core -> core.node(id).versions().cap(api.key(), maxVersion));
    }

    /** How many requests of this API the node has read. */
    public long requestCount(Api api) {
        requireNonNull(api, "api");
        return loop.call(core -> core.node(id).requestCount(api.key()));
    }

    /** How many connections are open. */
    public int connectionCount() {
        return loop.call(core -> core.node(id).connectionCount());
    }

    @Override
    public String toString() {
        return "node " + id;
    }
}
