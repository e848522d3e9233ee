package io.sluice.protocol.internal.net;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Queue;

/**
 * A connected, non-blocking socket, written through one direct buffer. Given heap buffers, the JDK would copy each to a
 * direct buffer of its own on every attempt, however little the socket then took.
 */
public final class PlainTransport implements Transport {
    private static final int MIN_STAGING_BYTES = 2 * 1024;
    private static final int MAX_STAGING_BYTES = 128 * 1024;

    private final SocketChannel channel;
    private ByteBuffer staging = ByteBuffer.allocate(0);
    private long sentBytes;

    public PlainTransport(SocketChannel channel) {
        this.channel = channel;
    }

    @Override
    public boolean handshake() {
        return true;
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        return channel.read(target);
    }

    @Override
    public boolean write(Queue<ByteBuffer> sources) throws IOException {
        while (staging.hasRemaining() || !sources.isEmpty()) {
            if (!staging.hasRemaining()) stage(sources);
            sentBytes += channel.write(staging);
            if (staging.hasRemaining()) return false;
        }
        return true;
    }

    private void stage(Queue<ByteBuffer> sources) {
        int filled = 0;
        staging.clear();
        while (filled < MAX_STAGING_BYTES && !sources.isEmpty()) {
            ByteBuffer source = sources.element();
            int count = Math.min(source.remaining(), MAX_STAGING_BYTES - filled);
            if (filled + count > staging.capacity()) {
                int capacity = Math.max(MIN_STAGING_BYTES, Integer.highestOneBit(2 * (filled + count) - 1));
                staging = ByteBuffer.allocateDirect(capacity).put(0, staging, 0, filled);
            }
            staging.put(filled, source, source.position(), count);
            filled += count;
            if (!source.position(source.position() + count).hasRemaining()) sources.remove();
        }
        staging.limit(filled);
    }

    @Override
    public long sentBytes() {
        return sentBytes;
    }

    @Override
    public int writeBufferBytes() {
        return staging.capacity();
    }

    @Override
    public boolean hasBufferedOutput() {
        return staging.hasRemaining();
    }

    @Override
    public boolean hasBufferedInput() {
        return false;
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
