package io.sluice.jmh.internal;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;

/** Both ends of a blocking TCP connection within this JVM. */
final class Loopback implements Closeable {
    private static final int READ_BYTES = 1 << 20;

    private final SocketChannel client;
    private final SocketChannel server;

    Loopback() throws IOException {
        try (ServerSocketChannel listener = ServerSocketChannel.open()) {
            listener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            client = SocketChannel.open(listener.getLocalAddress());
            server = listener.accept();
        }
    }

    SocketChannel client() {
        return client;
    }

    SocketChannel server() {
        return server;
    }

    /** Has a thread read the server's end until the connection is closed. */
    void startDraining() {
        new Thread(this::drain, "drain").start();
    }

    @Override
    public void close() throws IOException {
        try (server) {
            client.close();
        }
    }

    private void drain() {
        ByteBuffer buffer = ByteBuffer.allocateDirect(READ_BYTES);
        try {
            while (server.read(buffer) >= 0) buffer.clear();
        } catch (ClosedChannelException ignored) {
            // The benchmark is over.
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
