package io.sluice.realkafka.internal;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The sockets and threads of a proxy: it listens on a listener's advertised ports, and connects to the real ones. */
final class ProxySockets implements AutoCloseable {
    /** Carries one connection's traffic. Both sockets are closed when it returns. */
    interface Relay {
        void run(Socket client, Socket broker) throws IOException, InterruptedException;
    }

    interface Pump {
        void run() throws IOException, InterruptedException;
    }

    private final Set<Closeable> open = ConcurrentHashMap.newKeySet();

    /** Where new connections go in place of their node's port; 0 while they go where they should. */
    private volatile int divertedPort;

    /** Cuts every connection, and sends new ones to this port, or to their own nodes again if it is 0. */
    void divertTo(int port) {
        divertedPort = port;
        open.stream().filter(Socket.class::isInstance).forEach(this::discard);
    }

    void listen(Listener listener, Relay relay) {
        try {
            for (int node = 0; node < listener.ports().size(); node++) {
                var server =
                        new ServerSocket(listener.advertisedPorts().get(node), 50, InetAddress.getLoopbackAddress());
                int brokerPort = listener.ports().get(node);
                open.add(server);
                spawn(() -> accept(server, brokerPort, relay), server);
            }
        } catch (IOException e) {
            close();
            throw new UncheckedIOException(e);
        }
    }

    /** Runs the pump on a thread of its own, and closes the socket when it ends. */
    void spawn(Pump pump, Closeable socket) {
        Thread thread = new Thread(
                () -> {
                    try {
                        pump.run();
                    } catch (IOException | InterruptedException closed) {
                        // A pump ends when either side hangs up.
                    } finally {
                        discard(socket);
                    }
                },
                "proxy");
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() {
        open.forEach(this::discard);
    }

    private void accept(ServerSocket server, int brokerPort, Relay relay) throws IOException {
        while (true) {
            Socket client = server.accept();
            open.add(client);
            spawn(() -> connect(client, brokerPort, relay), client);
        }
    }

    private void connect(Socket client, int brokerPort, Relay relay) throws IOException, InterruptedException {
        Socket broker = new Socket(InetAddress.getLoopbackAddress(), divertedPort == 0 ? brokerPort : divertedPort);
        open.add(broker);
        try {
            client.setTcpNoDelay(true);
            broker.setTcpNoDelay(true);
            relay.run(client, broker);
        } finally {
            discard(broker);
        }
    }

    private void discard(Closeable socket) {
        open.remove(socket);
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
