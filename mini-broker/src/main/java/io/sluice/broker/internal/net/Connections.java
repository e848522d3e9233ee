package io.sluice.broker.internal.net;

import io.sluice.broker.internal.core.NodeServer;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** The open connections of all nodes, those with work to do, and the limits on all of them together. */
final class Connections {
    private static final int MAX_CONNECTIONS = 10_000;
    private static final int BYTES_WORTH_CLOSING = 64 * 1024;

    private final Selector selector;
    private final NetworkOptions options;
    private final long maxHeldBytes;
    private final Map<Connection, Long> heldBytes = new LinkedHashMap<>(); // the longest idle first
    private final Set<Connection> awake = new LinkedHashSet<>();
    private long allHeldBytes;

    Connections(Selector selector, NetworkOptions options) {
        this.selector = selector;
        this.options = options;
        this.maxHeldBytes =
                Math.max(Math.max(64L << 20, Runtime.getRuntime().maxMemory() / 4), 2L * options.maxRequestBytes());
    }

    void accept(ServerSocketChannel listener, Acceptor acceptor) {
        try {
            for (SocketChannel channel = listener.accept(); channel != null; channel = listener.accept()) {
                Consumer<SocketChannel> elsewhere = acceptor.diversion();
                if (elsewhere == null) {
                    register(channel, acceptor.server());
                } else {
                    elsewhere.accept(channel);
                }
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(Connections.class)
                    .warn(
                            "Node {} could not accept a connection",
                            acceptor.server().node().id(),
                            e);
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
        Long bytes = heldBytes.remove(connection);
        if (bytes != null) allHeldBytes -= bytes;
    }

    void dropAll() {
        List.copyOf(heldBytes.keySet()).forEach(Connection::drop);
    }

    void register(SocketChannel channel, NodeServer server) throws IOException {
        try {
            if (server.node().isStopped()) throw new IOException("The node is stopped");
            if (heldBytes.size() >= MAX_CONNECTIONS) throw new IOException(MAX_CONNECTIONS + " are open already");
            channel.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
            SelectionKey key = channel.register(selector, 0);
            Connection connection = new Connection(this, server, key, options);
            key.attach(connection);
            heldBytes.put(connection, 0L);
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    /** While the connections hold too much memory, idle ones make way for those that are at work. */
    private void account(Connection connection) {
        if (!heldBytes.containsKey(connection)) return;
        forget(connection);
        heldBytes.put(connection, connection.heldBytes());
        allHeldBytes += connection.heldBytes();
        while (allHeldBytes > maxHeldBytes) {
            LoggerFactory.getLogger(Connections.class)
                    .warn(
                            "Closing a connection: buffers, unfinished requests and unread answers take {} bytes",
                            allHeldBytes);
            idlestWorthClosing().drop();
        }
    }

    private Connection idlestWorthClosing() {
        for (Map.Entry<Connection, Long> held : heldBytes.entrySet()) {
            if (held.getValue() >= BYTES_WORTH_CLOSING) return held.getKey();
        }
        return heldBytes.keySet().iterator().next();
    }
}
