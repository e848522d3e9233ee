package io.sluice.producer.internal.network;

import io.sluice.protocol.internal.net.FramedConnection;
import io.sluice.protocol.internal.net.PlainTransport;
import io.sluice.protocol.internal.net.Transport;
import io.sluice.protocol.internal.tls.TlsTransport;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.Objects;
import java.util.concurrent.Executors;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** A {@link Link} over one socket. */
final class SocketLink implements Link {
    /** Above any response that a producer asks for. Memory is taken only as the bytes arrive. */
    private static final int MAX_RESPONSE_BYTES = 100 << 20;

    private final SocketNetwork network;
    private final @Nullable SSLEngine engine;
    private final LinkListener listener;

    private @Nullable SocketChannel channel;
    private @Nullable SelectionKey key;
    private @Nullable TlsTransport tls;
    private @Nullable FramedConnection frames;
    private boolean open;
    private boolean closed;

    /** Kept until {@link #deliver}, which alone may call the listener. */
    private @Nullable IOException failure;

    private boolean writing;
    private long latestFrameBytes;

    SocketLink(SocketNetwork network, @Nullable SSLEngine engine, LinkListener listener) {
        this.network = network;
        this.engine = engine;
        this.listener = listener;
    }

    void dial(InetSocketAddress address) {
        try {
            channel = SocketChannel.open();
            key = network.register(channel, this);
            if (channel.connect(address)) network.deliverSoon(this);
        } catch (IOException e) {
            failSoon(e);
        } catch (UnsupportedAddressTypeException e) {
            failSoon(new IOException("This JVM does not use IPv6", e));
        }
    }

    @Override
    public boolean send(ByteBuffer[] frame) {
        FramedConnection connection = Objects.requireNonNull(frames, "the link is not open");
        connection.send(frame);
        latestFrameBytes = connection.backlogBytes();
        try {
            if (failure == null) connection.flush();
        } catch (IOException e) {
            failSoon(e);
        }
        writing = connection.hasUnwrittenFrames();
        return !writing;
    }

    @Override
    public boolean hasStartedFrame() {
        return frames != null && frames.backlogBytes() < latestFrameBytes;
    }

    @Override
    public void close() {
        closed = true;
        if (frames != null) {
            frames.close();
        } else if (channel != null) {
            try {
                channel.close();
            } catch (IOException ignored) {
                // It never carried a byte, so nothing is lost.
            }
        }
    }

    void deliver(long nowNanos) {
        if (closed) return;
        try {
            if (open || establish(nowNanos)) transfer(Objects.requireNonNull(frames), nowNanos);
        } catch (IOException e) {
            failure = e;
        }
        if (failure != null && !closed) {
            close();
            listener.onClosed(failure, nowNanos);
        }
    }

    private boolean establish(long nowNanos) throws IOException {
        if (failure != null) return false;
        if (frames == null) {
            SocketChannel socket = Objects.requireNonNull(channel);
            if (!socket.finishConnect()) return false;
            frames = new FramedConnection(transportOver(socket), Objects.requireNonNull(key), MAX_RESPONSE_BYTES);
            listener.onConnected(nowNanos);
        }
        try {
            open = frames.handshake();
        } catch (RuntimeException e) { // the engine passes on whatever a user's trust or key manager throws
            throw new SSLException(e);
        }
        if (open) listener.onOpen(nowNanos);
        return open;
    }

    private Transport transportOver(SocketChannel socket) {
        if (engine == null) return new PlainTransport(socket);
        tls = new TlsTransport(socket, engine, this::runHandshakeTasks);
        return tls;
    }

    private void transfer(FramedConnection connection, long nowNanos) throws IOException {
        try {
            if (failure == null) connection.flush();
        } catch (IOException e) {
            failure = e; // read on: the peer may have sent responses, or a TLS alert that says why
        }
        if (writing && !closed && !connection.hasUnwrittenFrames()) {
            writing = false;
            listener.onWritten(nowNanos);
        }
        for (ByteBuffer frame = connection.read(); frame != null; frame = connection.read()) {
            listener.onFrame(frame, nowNanos);
        }
    }

    private void runHandshakeTasks(Runnable tasks) {
        FramedConnection connection = Objects.requireNonNull(frames);
        connection.pauseReading(); // or unread bytes would spin the selector meanwhile
        network.offload()
                .run(
                        Executors.callable(tasks, true),
                        (done, nowNanos) -> {
                            Objects.requireNonNull(tls).tasksDone();
                            connection.resumeReading();
                            deliver(nowNanos);
                        },
                        (cause, nowNanos) -> {
                            failure = new SSLException(cause);
                            deliver(nowNanos);
                        });
    }

    private void failSoon(IOException cause) {
        failure = cause;
        network.deliverSoon(this);
    }
}
