package io.sluice.producer.internal.network;

import java.nio.ByteBuffer;

/** One connection that carries frames. No method calls the listener. Sender thread only. */
public interface Link {
    /**
     * Writes a frame, length prefix included. Allowed once the link is open, and not while an earlier frame is
     * unwritten.
     *
     * @return true if all of it was written; otherwise the link keeps the buffers, and moves their positions, until it reports {@link
     *     LinkListener#onWritten} or {@link LinkListener#onClosed}, or is closed
     */
    boolean send(ByteBuffer[] frame);

    /** Whether any byte of the latest frame may have left. Still answers after the link has closed. */
    boolean hasStartedFrame();

    /** Drops the link and any unwritten bytes. The listener hears nothing more. */
    void close();
}
