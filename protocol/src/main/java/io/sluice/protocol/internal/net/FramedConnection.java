package io.sluice.protocol.internal.net;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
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
    private final FrameWriter writer;
    private boolean established;
    private boolean paused;
    private boolean closed;

    /** An incoming frame that announces more than {@code maxFrameBytes} is refused. */
    public FramedConnection(Transport transport, SelectionKey key, int maxFrameBytes) {
        this.transport = transport;
        this.key = key;
        reader = new FrameReader(transport, maxFrameBytes);
        writer = new FrameWriter(transport);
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
     * Queues a frame, length included, for the next {@link #flush}. Its buffers must not change until the listener has
     * been called. Their positions are not moved.
     */
    public void send(ByteBuffer[] frame, WriteListener listener) {
        writer.add(frame, listener);
        if (closed) writer.abandon();
    }

    /** Writes what the socket will take, and asks the selector to say when it will take the rest. */
    public void flush() throws IOException {
        if (closed || !handshake()) return;
        writer.flush();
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

    /** Whether some frame still awaits its outcome. */
    public boolean hasUnwrittenFrames() {
        return !writer.isEmpty();
    }

    /** Bytes queued here that the transport has yet to take. */
    public long backlogBytes() {
        return writer.backlogBytes();
    }

    /** The memory behind this connection: its buffers, the unfinished frame and the backlog. */
    public long heldBytes() {
        return reader.bufferBytes() + writer.bufferBytes() + writer.backlogBytes();
    }

    /** Changes the limit for later frames, as a broker does once a client has logged in. */
    public void setMaxFrameBytes(int maxFrameBytes) {
        reader.setMaxFrameBytes(maxFrameBytes);
    }

    /** Closes the transport without flushing, and tells the listeners of unfinished frames how far they got. */
    @Override
    public void close() {
        if (closed) return;
        closed = true;
        key.cancel();
        try {
            transport.close();
        } catch (IOException ignored) {
            // The connection is being given up, and a failure to say goodbye changes nothing.
        } finally {
            writer.abandon();
        }
    }

    private void updateInterest() {
        if (!key.isValid()) return;
        boolean wantsToWrite = transport.hasBufferedOutput() || (established && !writer.isEmpty());
        key.interestOps((paused ? 0 : SelectionKey.OP_READ) | (wantsToWrite ? SelectionKey.OP_WRITE : 0));
    }
}
