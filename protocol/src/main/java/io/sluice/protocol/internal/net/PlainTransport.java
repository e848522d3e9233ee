package io.sluice.protocol.internal.net;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Queue;

/** A connected, non-blocking socket. It has no buffer of its own; see {@link SocketBuffers}. */
public final class PlainTransport implements Transport {
    private final SocketChannel channel;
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
        return SocketBuffers.read(channel, target);
    }

    @Override
    public boolean write(Queue<ByteBuffer> sources) throws IOException {
        while (!sources.isEmpty()) {
            if (!SocketBuffers.writeOnce(channel, sources, bytes -> sentBytes += bytes)) return false;
        }
        return true;
    }

    @Override
    public long sentBytes() {
        return sentBytes;
    }

    @Override
    public int writeBufferBytes() {
        return 0;
    }

    @Override
    public boolean hasBufferedOutput() {
        return false;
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
