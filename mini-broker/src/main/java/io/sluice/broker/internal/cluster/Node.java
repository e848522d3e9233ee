package io.sluice.broker.internal.cluster;

import org.jspecify.annotations.Nullable;

/** One broker of the cluster. Its state changes through {@link Cluster}, which tells the partitions. */
public final class Node {
    /** What a node can do. */
    public enum State {
        RUNNING,
        /** Keeps its connections and its leaderships, but reads, answers and replicates nothing. */
        FROZEN,
        STOPPED
    }

    private final int id;
    private final @Nullable String rack;
    private String host = "localhost";
    private int port;
    private @Nullable ClusterView staleView;
    State state = State.RUNNING;
    boolean replicationHeld;

    Node(int id, @Nullable String rack) {
        this.id = id;
        this.rack = rack;
        this.port = 9092 + id;
    }

    public int id() {
        return id;
    }

    public @Nullable String rack() {
        return rack;
    }

    public String host() {
        return host;
    }

    public int port() {
        return port;
    }

    /** Sets the address that metadata gives for this node. */
    public void advertise(String newHost, int newPort) {
        host = newHost;
        port = newPort;
    }

    public State state() {
        return state;
    }

    public boolean isRunning() {
        return state == State.RUNNING;
    }

    public boolean isStopped() {
        return state == State.STOPPED;
    }

    /** The stale metadata that this node serves in place of the current, if any. */
    public @Nullable ClusterView staleView() {
        return staleView;
    }

    public void serveMetadataFrom(@Nullable ClusterView view) {
        staleView = view;
    }

    boolean replicates() {
        return isRunning() && !replicationHeld;
    }
}
