package io.sluice.broker.internal.core;

import io.sluice.broker.internal.security.Access;
import java.nio.ByteBuffer;

/** The client's end of a {@link Session}: a socket, or a simulation. It must not call the core from these methods. */
public interface Peer {
    /** A whole response, beginning with its length. The bytes may be a log's own, so they must not be changed. */
    void send(ByteBuffer[] frame);

    /** The first part of a response. {@link #close} follows. */
    default void sendFragment(ByteBuffer fragment) {}

    /** The node ends the connection, after what it has sent. */
    void close();

    /** The node ends the connection with a TCP reset, which may discard what it has sent. */
    default void reset() {
        close();
    }

    /** {@link Session#wantsInput} may have become true. */
    default void resume() {}

    /** The client's address, as descriptions of groups show it. */
    default String host() {
        return "/127.0.0.1";
    }

    /** The subject of the client's certificate. */
    default String certifiedUser() {
        return Access.ANONYMOUS;
    }
}
