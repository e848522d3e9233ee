package io.sluice.broker.internal.net;

import io.sluice.broker.internal.core.NodeServer;
import io.sluice.broker.internal.core.Peer;
import io.sluice.broker.internal.core.Session;
import io.sluice.broker.internal.security.Access;
import io.sluice.protocol.internal.net.FrameSizeException;
import io.sluice.protocol.internal.net.FramedConnection;
import io.sluice.protocol.internal.net.PlainTransport;
import io.sluice.protocol.internal.net.Transport;
import io.sluice.protocol.internal.tls.TlsTransport;
import io.sluice.protocol.internal.wire.ApiKey;
import java.io.IOException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Joins a socket to a session. */
final class Connection implements Peer {
    private static final int MAX_BYTES_BEFORE_LOGIN = 512 * 1024;
    private static final int REQUESTS_PER_TURN = 16;

    private final Connections all;
    private final SocketChannel channel;
    private final NetworkOptions options;
    private final @Nullable SSLEngine engine;
    private final FramedConnection framed;
    private final Session session;
    private final String host;
    private boolean closing;
    private boolean closed;

    Connection(Connections all, NodeServer server, SelectionKey key, NetworkOptions options) {
        this.channel = (SocketChannel) key.channel();
        this.all = all;
        this.options = options;
        this.engine = engineFor(options);
        this.host = "/" + channel.socket().getInetAddress().getHostAddress();
        Transport transport = engine == null ? new PlainTransport(channel) : new TlsTransport(channel, engine);
        this.framed = new FramedConnection(transport, key, options.maxRequestBytes());
        this.session = server.connect(this);
    }

    @Override
    public void send(ByteBuffer[] frame) {
        framed.send(frame);
        all.wake(this);
    }

    @Override
    public void sendFragment(ByteBuffer fragment) {
        send(new ByteBuffer[] {fragment});
    }

    @Override
    public void close() {
        closing = true;
        all.wake(this);
    }

    @Override
    public void reset() {
        // Closing the channel first keeps TLS from sending close_notify, which would read as an orderly end.
        try (channel) {
            channel.setOption(StandardSocketOptions.SO_LINGER, 0);
        } catch (IOException ignored) {
            // The client has closed the connection already.
        }
        close();
    }

    @Override
    public void resume() {
        all.wake(this);
    }

    @Override
    public String host() {
        return host;
    }

    @Override
    public String certifiedUser() {
        try {
            return engine == null
                    ? Access.ANONYMOUS
                    : engine.getSession().getPeerPrincipal().getName();
        } catch (SSLPeerUnverifiedException e) {
            return Access.ANONYMOUS;
        }
    }

    /** Writes and reads as far as it can. Whatever goes wrong costs only this connection. */
    void serve() {
        if (closed) return;
        try {
            if (!channel.isOpen()) throw new ClosedChannelException();
            if (framed.hasUnwrittenFrames() || session.wantsInput()) framed.flush();
            readRequests();
            if (closing) drop();
        } catch (FrameSizeException e) {
            logger().warn("Closing a connection from {}: {}", host, e.getMessage());
            drop();
        } catch (IOException e) {
            drop();
        } catch (RuntimeException e) {
            logger().error("Closing a connection from {}, whose request the mini-broker could not handle", host, e);
            drop();
        }
    }

    /** The memory taken by buffers, an unfinished request, and answers that the client has not read. */
    long heldBytes() {
        return framed.heldBytes();
    }

    void drop() {
        closed = true;
        framed.close();
        session.disconnected();
        all.forget(this);
    }

    private void readRequests() throws IOException {
        for (int turn = 0; turn < REQUESTS_PER_TURN; turn++) {
            // A client that does not read its answers gets no more of them.
            if (!session.wantsInput() || framed.hasUnwrittenFrames()) {
                framed.pauseReading();
                return;
            }
            framed.resumeReading();
            framed.setMaxFrameBytes(
                    session.isLoggedIn()
                            ? options.maxRequestBytes()
                            : Math.min(options.maxRequestBytes(), MAX_BYTES_BEFORE_LOGIN));
            ByteBuffer frame = framed.read();
            if (frame == null) {
                reportHalfRequest();
                return;
            }
            session.receive(frame);
            if (!channel.isOpen()) return;
            framed.flush();
        }
        all.wake(this);
    }

    private void reportHalfRequest() {
        ByteBuffer part = framed.unfinishedFrame();
        if (part.remaining() < Math.max(2 * Short.BYTES, framed.announcedFrameBytes() / 2)) return;
        ApiKey api = ApiKey.forId(part.getShort(0));
        if (api != null) session.onHalfRequest(api, part.getShort(Short.BYTES), framed.announcedFrameBytes());
    }

    private static @Nullable SSLEngine engineFor(NetworkOptions options) {
        SSLContext context = options.tls();
        if (context == null) return null;
        SSLEngine engine = context.createSSLEngine();
        engine.setUseClientMode(false);
        engine.setNeedClientAuth(options.needsClientCertificate());
        return engine;
    }

    private static Logger logger() {
        return LoggerFactory.getLogger(Connection.class);
    }
}
