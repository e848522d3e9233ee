package io.sluice.broker.internal.net;

import io.sluice.broker.internal.core.NodeServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.NetworkChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A node's listening socket. While its node is stopped, the port stays reserved and connections to it are refused. */
final class Acceptor {
    private static final int BACKLOG = 1024;

    private final NodeServer server;
    private final Selector selector;
    private final NetworkOptions options;
    private int port;

    /** Listening, or merely bound. */
    private @Nullable NetworkChannel socket;

    /** Takes the new connections in place of this node, while its address leads to another. */
    private @Nullable Consumer<SocketChannel> diversion;

    Acceptor(NodeServer server, Selector selector, NetworkOptions options) {
        this.server = server;
        this.selector = selector;
        this.options = options;
        this.port = options.firstPort() == 0
                ? 0
                : options.firstPort() + server.node().id();
    }

    NodeServer server() {
        return server;
    }

    @Nullable
    Consumer<SocketChannel> diversion() {
        return diversion;
    }

    void divertTo(@Nullable Consumer<SocketChannel> elsewhere) {
        diversion = elsewhere;
    }

    void open() throws IOException {
        release();
        ServerSocketChannel listener = ServerSocketChannel.open();
        socket = listener;
        listener.bind(address(), BACKLOG).configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT, this);
        advertise(listener);
    }

    void refuseConnections() throws IOException {
        release();
        SocketChannel placeholder = SocketChannel.open();
        socket = placeholder;
        advertise(
                placeholder.setOption(StandardSocketOptions.SO_REUSEADDR, true).bind(address()));
    }

    /** Takes another port. The old one is held meanwhile, so that the new one cannot be the same. */
    void move() throws IOException {
        NetworkChannel old = socket;
        socket = null;
        port = 0;
        if (server.node().isStopped()) {
            refuseConnections();
        } else {
            open();
        }
        close(old);
    }

    void release() throws IOException {
        close(socket);
        socket = null;
    }

    private void close(@Nullable NetworkChannel channel) throws IOException {
        if (channel == null) return;
        channel.close();
        selector.selectNow(); // a registered socket is not really closed until the selector has noticed
    }

    private InetSocketAddress address() {
        return new InetSocketAddress(options.bindHost(), port);
    }

    private void advertise(NetworkChannel bound) throws IOException {
        port = ((InetSocketAddress) bound.getLocalAddress()).getPort();
        server.node().advertise(options.advertisedHost(), port);
    }
}
