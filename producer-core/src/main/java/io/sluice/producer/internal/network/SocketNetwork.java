package io.sluice.producer.internal.network;

import io.sluice.producer.internal.config.ConnectionSettings;
import io.sluice.producer.internal.config.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/** Real sockets behind one selector. Sender thread only, but for {@link #wakeup}. */
public final class SocketNetwork implements Network, AutoCloseable {
    private final Selector selector;
    private final Offload offload;
    private final int sendBufferBytes;
    private final int receiveBufferBytes;

    /** Links with events to deliver: those selected, and those that connected or failed at once. */
    private final Queue<SocketLink> due = new ArrayDeque<>();

    private final Consumer<SelectionKey> markDue = this::markDue;

    public SocketNetwork(Settings settings, Offload offload) {
        this.offload = offload;
        sendBufferBytes = settings.get(ConnectionSettings.SEND_BUFFER_BYTES);
        receiveBufferBytes = settings.get(ConnectionSettings.RECEIVE_BUFFER_BYTES);
        try {
            selector = Selector.open();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot open a selector", e);
        }
    }

    @Override
    public Link open(InetSocketAddress address, @Nullable SSLEngine tls, LinkListener listener) {
        SocketLink link = new SocketLink(this, tls, listener);
        link.dial(address);
        return link;
    }

    /**
     * Waits until a link has an event, {@link #wakeup} is called, or the time is up. The timeout is rounded up to a
     * millisecond; zero or less only polls, and {@code Long.MAX_VALUE} is for ever.
     */
    public void await(long timeoutNanos) {
        try {
            if (timeoutNanos <= 0 || !due.isEmpty()) {
                selector.selectNow(markDue);
            } else {
                selector.select(markDue, TimeUnit.NANOSECONDS.toMillis(timeoutNanos - 1) + 1);
            }
        } catch (IOException e) {
            throw new UncheckedIOException("The selector failed", e);
        }
    }

    /** Lets the links that {@link #await} found tell their listeners. */
    public void deliver(long nowNanos) {
        for (int left = due.size(); left > 0 && !due.isEmpty(); left--) {
            due.remove().deliver(nowNanos);
        }
    }

    /** Ends the present wait, or else the next. Safe on any thread, even after {@link #close}. */
    public void wakeup() {
        selector.wakeup();
    }

    /** Closes every link, and tells no listener. */
    @Override
    public void close() {
        if (!selector.isOpen()) return;
        for (SelectionKey key : List.copyOf(selector.keys())) {
            ((SocketLink) key.attachment()).close();
        }
        due.clear();
        try {
            selector.close();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot close the selector", e);
        }
    }

    private void markDue(SelectionKey key) {
        due.add((SocketLink) key.attachment());
    }

    SelectionKey register(SocketChannel channel, SocketLink link) throws IOException {
        channel.configureBlocking(false);
        channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
        channel.setOption(StandardSocketOptions.SO_KEEPALIVE, true);
        if (sendBufferBytes > 0) channel.setOption(StandardSocketOptions.SO_SNDBUF, sendBufferBytes);
        if (receiveBufferBytes > 0) channel.setOption(StandardSocketOptions.SO_RCVBUF, receiveBufferBytes);
        return channel.register(selector, SelectionKey.OP_CONNECT, link);
    }

    void deliverSoon(SocketLink link) {
        due.add(link);
    }

    Offload offload() {
        return offload;
    }
}
