package io.sluice.producer.internal.network;

import java.io.IOException;
import java.nio.ByteBuffer;

/** What happens to a {@link Link}, told on the Sender thread. */
public interface LinkListener {
    /** TCP is up and the TLS handshake begins. A plaintext link may skip this. */
    void onConnected(long nowNanos);

    /** Frames can be sent. */
    void onOpen(long nowNanos);

    /** The frame that {@link Link#send} could not finish has now been written. */
    void onWritten(long nowNanos);

    /** A frame arrived, without its length prefix. The bytes are valid only during this call. */
    void onFrame(ByteBuffer frame, long nowNanos);

    /** The link failed, or the peer closed it. It has let go of its buffers, and no other call follows. */
    void onClosed(IOException cause, long nowNanos);
}
