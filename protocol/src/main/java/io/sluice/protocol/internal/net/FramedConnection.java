package io.sluice.protocol.internal.net;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Length-prefixed frames in both directions over a connected transport. It keeps the key's interest set up to date.
 * Whenever the key is selected, the owner calls {@link #flush} and then {@link #read} until that returns null. After an
 * {@link IOException} only {@link #close} is left to call. One thread only.
 */
public final class FramedConnection implements AutoCloseable {
    private final Transport transport;
    private final SelectionKey key;
    private final FrameReader reader;
    private final Queue<ByteBuffer> unwritten = new ArrayDeque<>();
    private long queuedBytes;
    private boolean writing;
    private boolean established;
    private boolean paused;
    private boolean closed;

    /** An incoming frame that announces more than {@code maxFrameBytes} is refused. */
    public FramedConnection(Transport transport, SelectionKey key, int maxFrameBytes) {
        this.transport = transport;
        this.key = key;
        reader = new FrameReader(transport, maxFrameBytes);
        updateInterest();
    }

    /** Advances the transport's handshake, as reading and flushing also do, and returns whether it is over. */
    public boolean handshake() throws IOException {
        if (!established && !closed) {
            established = transport.handshake();
            updateInterest();
        }
        return established;
    }

    /**
     * Queues a frame, length included, for the next {@link #flush}. Its buffers are this connection's until it is closed or
     * has no unwritten frames, and their positions move.
     */
    public void send(ByteBuffer[] frame) {
        writing = true;
        for (ByteBuffer part : frame) {
            if (part.hasRemaining() && !closed) unwritten.add(part);
            queuedBytes += part.remaining();
        }
    }

    /** Writes what the socket will take, and asks the selector to say when it will take the rest. */
    public void flush() throws IOException {
        if (closed || !handshake()) return;
        if (transport.write(unwritten)) writing = false;
        updateInterest();
    }

    /**
     * The next frame without its length, in a heap buffer that the caller may keep. Null if none is complete, or if
     * reading is paused.
     *
     * @throws FrameSizeException if the frame's length is negative or over the limit
     * @throws java.io.EOFException if the peer has closed the connection
     */
    public @Nullable ByteBuffer read() throws IOException {
        if (closed || paused || !handshake()) return null;
        ByteBuffer frame = reader.read();
        // Reading can make TLS owe the peer an answer.
        if (transport.hasBufferedOutput()) updateInterest();
        return frame;
    }

    /** Stops reading, so that the peer's writes back up. */
    public void pauseReading() {
        paused = true;
        updateInterest();
    }

    /** Undoes a pause. The selector knows nothing of input that is already here, so {@link #read} next. */
    public void resumeReading() {
        paused = false;
        updateInterest();
    }

    /** What has arrived of the next incoming frame; empty between frames. */
    public ByteBuffer unfinishedFrame() {
        return reader.unfinishedFrame();
    }

    /** The length that the unfinished frame announced, or -1 between frames. */
    public int announcedFrameBytes() {
        return reader.announcedFrameBytes();
    }

    /** Whether the socket has yet to take some of the frames. */
    public boolean hasUnwrittenFrames() {
        return writing;
    }

    /** Queued bytes that certainly have not left. It still answers after {@link #close}. */
    public long backlogBytes() {
        return queuedBytes - transport.sentBytes();
    }

    /** The memory behind this connection: its buffers, the unfinished frame and the backlog. */
    public long heldBytes() {
        return reader.bufferBytes() + transport.writeBufferBytes() + backlogBytes();
    }

    /** Changes the limit for later frames, as a broker does once a client has logged in. */
    public void setMaxFrameBytes(int maxFrameBytes) {
        reader.setMaxFrameBytes(maxFrameBytes);
    }

    /** Closes the transport without flushing, and lets go of the unwritten frames. */
    @Override
    public void close() {
        if (closed) return;
        closed = true;
        unwritten.clear();
        key.cancel();
        try {
            transport.close();
        } catch (IOException ignored) {
            // The connection is being given up, and a failure to close it cleanly changes nothing.
        }
    }

    private void updateInterest() {
        if (!key.isValid()) return;
        boolean wantsToWrite = transport.hasBufferedOutput() || (established && writing);
        key.interestOps((paused ? 0 : SelectionKey.OP_READ) | (wantsToWrite ? SelectionKey.OP_WRITE : 0));
    }
}
