package io.sluice.protocol.internal.net;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Queue;

/** A non-blocking stream of bytes in each direction. It may hold bytes of its own, as TLS does. One thread only. */
public interface Transport extends Closeable {
    /**
     * Advances the handshake as far as it can go without blocking. Until it has returned true, {@link #read} and
     * {@link #write} are not called; afterwards it is not called again.
     */
    boolean handshake() throws IOException;

    /** Reads what has arrived, as far as it fits. Returns the count, which may be 0, or -1 at the end of the stream. */
    int read(ByteBuffer target) throws IOException;

    /**
     * Writes the buffers in order, moving their positions and removing those that it has used up. Returns true once the
     * socket has all of them, and false if it must become writable first.
     */
    boolean write(Queue<ByteBuffer> sources) throws IOException;

    /** How many of all the bytes ever given to {@link #write} may have left. The rest certainly have not. */
    long sentBytes();

    /** The memory that is kept for writing. */
    int writeBufferBytes();

    /** Whether output, of the handshake or from {@link #write}, waits for the socket to become writable. */
    boolean hasBufferedOutput();

    /** Whether {@link #read} could yield bytes although the socket has none. Half a TLS record does not count. */
    boolean hasBufferedInput();
}
