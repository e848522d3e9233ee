package io.sluice.it.security;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.protocol.internal.tls.TlsTransport;
import java.net.InetAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.FutureTask;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLServerSocket;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TlsTransportTest {
    private static final int BYTES = 2 << 20;

    /** It waits on the selector whenever the transport says that it holds no input, so a wrong answer would hang. */
    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.2", "TLSv1.3"})
    void bytesSurviveAFullSocketSmallReadsAndNewKeys(String protocol) throws Exception {
        Credential authority = Credential.authority("authority");
        SSLContext context = authority.issue("localhost").context(authority);
        byte[] sent = new byte[BYTES];
        new Random(1).nextBytes(sent);
        Queue<ByteBuffer> unsent = new ArrayDeque<>();
        Random sizes = new Random(2);
        for (int from = 0, size; from < BYTES; from += size) {
            size = Math.min(BYTES - from, 1 + sizes.nextInt(1 << sizes.nextInt(17)));
            unsent.add(ByteBuffer.wrap(sent, from, size));
        }
        ByteBuffer received = ByteBuffer.allocate(BYTES + 1);
        SSLEngine engine = context.createSSLEngine();
        engine.setUseClientMode(true);
        engine.setEnabledProtocols(new String[] {protocol});

        try (var server = (SSLServerSocket)
                        context.getServerSocketFactory().createServerSocket(0, 1, InetAddress.getLoopbackAddress());
                SocketChannel channel = SocketChannel.open(server.getLocalSocketAddress());
                Selector selector = Selector.open();
                TlsTransport transport = new TlsTransport(channel, engine)) {
            FutureTask<Void> echo = new FutureTask<>(() -> echo(server, protocol.equals("TLSv1.3")));
            new Thread(echo).start();
            channel.setOption(StandardSocketOptions.SO_SNDBUF, 65_536).configureBlocking(false);
            SelectionKey key = channel.register(selector, 0);
            while (!transport.handshake()) {
                await(selector, key, transport.hasBufferedOutput());
            }
            for (int count = 0; count >= 0; ) {
                transport.write(unsent);
                if (!transport.hasBufferedInput()) {
                    await(selector, key, transport.hasBufferedOutput() || !unsent.isEmpty());
                }
                count = transport.read(received.limit(Math.min(received.position() + 5000, received.capacity())));
            }
            transport.close();
            echo.get();
        }

        assertThat(received.flip().mismatch(ByteBuffer.wrap(sent))).isEqualTo(-1);
    }

    private static void await(Selector selector, SelectionKey key, boolean writing) throws Exception {
        key.interestOps(SelectionKey.OP_READ | (writing ? SelectionKey.OP_WRITE : 0));
        assertThat(selector.select(ready -> {}, 120_000)).isOne();
    }

    private static Void echo(SSLServerSocket server, boolean changeKeys) throws Exception {
        try (SSLSocket socket = (SSLSocket) server.accept()) {
            byte[] all = socket.getInputStream().readNBytes(BYTES);
            if (changeKeys) socket.startHandshake();
            socket.getOutputStream().write(all);
            socket.shutdownOutput();
            // Closing with the answer to the key update unread would reset the connection.
            if (changeKeys) socket.getInputStream().read();
        }
        return null;
    }
}
