package io.sluice.protocol.internal.net;

/** Hears, exactly once, what became of an outgoing frame. From then on the frame's buffers may be reused. */
@FunctionalInterface
public interface WriteListener {
    WriteListener NONE = outcome -> {};

    /** Called from {@link FramedConnection#flush} or {@link FramedConnection#close}, in the order of sending. */
    void onOutcome(Outcome outcome);

    enum Outcome {
        /** The socket took the last byte. */
        WRITTEN,
        /** The connection was closed after some of the frame, or even all, may have left. */
        PARTLY_WRITTEN,
        /** The connection was closed before any byte of the frame left. */
        NOT_WRITTEN
    }
}
