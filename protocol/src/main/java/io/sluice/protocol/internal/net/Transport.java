package io.sluice.protocol.internal.net;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A non-blocking stream of bytes in each direction. It may hold bytes of its own, as TLS does. One thread only. */
public interface Transport extends Closeable {
    /**
     * Advances the handshake as far as it can go without blocking. Until it has returned true, {@link #read} and
     * {@link #write} are not called; afterwards it is not called again.
     */
    boolean handshake() throws IOException;

    /** Reads what has arrived, as far as it fits. Returns the count, which may be 0, or -1 at the end of the stream. */
    int read(ByteBuffer target) throws IOException;

    /** Takes as many bytes as it can, and returns the count. Leaving some means: wait until the socket is writable. */
    int write(ByteBuffer source) throws IOException;

    /** Tries to hand the socket any output that is held here, and returns whether none is left. */
    boolean flush() throws IOException;

    /** Whether output, of the handshake or from {@link #write}, waits for the socket to become writable. */
    boolean hasBufferedOutput();

    /** Whether {@link #read} could yield bytes although the socket has none. Half a TLS record does not count. */
    boolean hasBufferedInput();
}
