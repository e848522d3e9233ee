package io.sluice.broker.internal.core;

import io.sluice.broker.internal.cluster.Node;
import io.sluice.broker.internal.handler.Services;
import io.sluice.broker.internal.handler.Versions;
import io.sluice.protocol.internal.wire.ApiKey;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One node as its clients meet it: its sessions, and the things that can happen to its process. */
public final class NodeServer {
    final Services services;
    final Set<Session> sessions = new LinkedHashSet<>();

    private final Node node;
    private final Versions versions = new Versions();
    private final Map<ApiKey, Long> requestCounts = new EnumMap<>(ApiKey.class);
    private Incarnation incarnation = new Incarnation();

    NodeServer(Services services, Node node) {
        this.services = services;
        this.node = node;
    }

    public Node node() {
        return node;
    }

    /** The API versions that this node offers, which can be capped. */
    public Versions versions() {
        return versions;
    }

    /** Accepts a connection. The caller refuses connections while the node is stopped. */
    public Session connect(Peer peer) {
        if (node.isStopped()) throw new IllegalStateException("Node " + node.id() + " is stopped");
        Session session = new Session(this, peer);
        sessions.add(session);
        return session;
    }

    /** Kills the process: connections close, requests in hand are forgotten, and other nodes take over. */
    public void stop() {
        incarnation = new Incarnation();
        node.serveMetadataFrom(null);
        dropConnections();
        services.cluster().setState(node, Node.State.STOPPED);
    }

    /** Starts a stopped node, with the logs that it had. */
    public void start() {
        if (node.isStopped()) services.cluster().setState(node, Node.State.RUNNING);
    }

    /** Suspends a running node's process. It stays the leader of its partitions. */
    public void freeze() {
        if (node.isRunning()) services.cluster().setState(node, Node.State.FROZEN);
    }

    public void thaw() {
        if (node.state() != Node.State.FROZEN) return;
        services.cluster().setState(node, Node.State.RUNNING);
        incarnation.resume();
        sessions.forEach(Session::continueSoon);
    }

    public void dropConnections() {
        List.copyOf(sessions).forEach(Session::close);
    }

    public void holdReplication(boolean held) {
        services.cluster().holdReplication(node, held);
    }

    /** Makes the node answer Metadata with the cluster as it is now, whatever happens later; or ends that. */
    public void freezeMetadata(boolean frozen) {
        node.serveMetadataFrom(frozen ? services.cluster().view() : null);
    }

    /** How many requests of this API the node has read. */
    public long requestCount(ApiKey api) {
        return requestCounts.getOrDefault(api, 0L);
    }

    public int connectionCount() {
        return sessions.size();
    }

    void count(ApiKey api) {
        requestCounts.merge(api, 1L, Long::sum);
    }

    Incarnation incarnation() {
        return incarnation;
    }

    /** One run of the node's process, from a start to a stop. */
    final class Incarnation {
        private final List<Runnable> untilThaw = new ArrayList<>();

        /** Does work for a request that this incarnation read: a freeze puts it off, and a stop cancels it. */
        void run(Runnable work) {
            if (incarnation != this) return;
            if (node.isRunning()) {
                work.run();
            } else {
                untilThaw.add(work);
            }
        }

        private void resume() {
            untilThaw.forEach(work -> services.scheduler().soon(() -> run(work)));
            untilThaw.clear();
        }
    }
}
