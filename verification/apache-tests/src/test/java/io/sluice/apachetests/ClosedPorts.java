package io.sluice.apachetests;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * {@code testWrongBrokerList} dials two fixed ports and expects nobody there. Binding them without listening makes sure
 * of that, and keeps the test away from a server that has one of them.
 */
public final class ClosedPorts implements BeforeEachCallback, AfterEachCallback {
    private static final List<Integer> PORTS = List.of(8686, 4242);

    private final List<Socket> held = new ArrayList<>();

    @Override
    public void beforeEach(ExtensionContext context) throws IOException {
        if (context.getRequiredTestMethod().getName().equals("testWrongBrokerList")) {
            for (InetAddress address : InetAddress.getAllByName("localhost")) {
                for (int port : PORTS) {
                    Socket socket = new Socket();
                    held.add(socket);
                    socket.bind(new InetSocketAddress(address, port));
                }
            }
        }
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        for (Socket socket : held) {
            socket.close();
        }
        held.clear();
    }
}
