package io.sluice.broker.internal.net;

import io.sluice.broker.internal.core.NodeServer;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.LoggerFactory;

/** The open connections of all nodes, those with work to do, and the limits on all of them together. */
final class Connections {
    private static final int MAX_CONNECTIONS = 10_000;

    private final Selector selector;
    private final NetworkOptions options;
    private final Map<Connection, Integer> unfinishedBytes = new LinkedHashMap<>();
    private final Set<Connection> awake = new LinkedHashSet<>();
    private long allUnfinishedBytes;

    Connections(Selector selector, NetworkOptions options) {
        this.selector = selector;
        this.options = options;
    }

    void accept(ServerSocketChannel listener, NodeServer server) {
        try {
            for (SocketChannel channel = listener.accept(); channel != null; channel = listener.accept()) {
                adopt(channel, server);
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(Connections.class)
                    .warn("Node {} could not accept a connection", server.node().id(), e);
        }
    }

    void wake(Connection connection) {
        awake.add(connection);
    }

    boolean anyAwake() {
        return !awake.isEmpty();
    }

    /** Gives one turn to each connection that has work. */
    void serveAwake() {
        for (Connection connection : List.copyOf(awake)) {
            awake.remove(connection);
            connection.serve();
            account(connection);
        }
    }

    void forget(Connection connection) {
        Integer bytes = unfinishedBytes.remove(connection);
        if (bytes != null) allUnfinishedBytes -= bytes;
    }

    void dropAll() {
        List.copyOf(unfinishedBytes.keySet()).forEach(Connection::drop);
    }

    private void adopt(SocketChannel channel, NodeServer server) throws IOException {
        try {
            if (unfinishedBytes.size() >= MAX_CONNECTIONS) throw new IOException(MAX_CONNECTIONS + " are open already");
            channel.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
            SelectionKey key = channel.register(selector, 0);
            Connection connection = new Connection(this, server, key, options);
            key.attach(connection);
            unfinishedBytes.put(connection, 0);
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    /** Requests that are still arriving may take twice the size of the largest. Beyond that the biggest is cut off. */
    private void account(Connection connection) {
        int bytes = connection.unfinishedBytes();
        Integer before = unfinishedBytes.replace(connection, bytes);
        if (before != null) allUnfinishedBytes += bytes - before;
        while (allUnfinishedBytes > Math.max(64L << 20, 2L * options.maxRequestBytes())) {
            LoggerFactory.getLogger(Connections.class)
                    .warn("Closing a connection: unfinished requests take {} bytes", allUnfinishedBytes);
            Collections.max(unfinishedBytes.entrySet(), Map.Entry.comparingByValue())
                    .getKey()
                    .drop();
        }
    }
}
