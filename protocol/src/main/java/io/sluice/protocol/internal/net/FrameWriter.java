package io.sluice.protocol.internal.net;

import io.sluice.protocol.internal.net.WriteListener.Outcome;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;

/**
 * Writes queued frames through one direct buffer. Given heap buffers, the JDK would copy each to a direct buffer of its
 * own on every attempt, however little the socket then took.
 */
final class FrameWriter {
    private static final int MIN_STAGING_BYTES = 2 * 1024;
    private static final int MAX_STAGING_BYTES = 128 * 1024;

    private final Transport transport;
    private final ArrayDeque<ByteBuffer> unstaged = new ArrayDeque<>();
    private final ArrayDeque<Frame> unfinished = new ArrayDeque<>();
    private ByteBuffer staging = ByteBuffer.allocate(0);

    /** How much of the first unstaged buffer has been staged. */
    private int partOffset;

    // Both count from the start of the stream.
    private long queuedBytes;
    private long stagedBytes;

    /** A frame's place in the stream. */
    private record Frame(long start, long end, WriteListener listener) {}

    FrameWriter(Transport transport) {
        this.transport = transport;
    }

    void add(ByteBuffer[] parts, WriteListener listener) {
        long start = queuedBytes;
        for (ByteBuffer part : parts) {
            if (part.hasRemaining()) unstaged.add(part);
            queuedBytes += part.remaining();
        }
        unfinished.add(new Frame(start, queuedBytes, listener));
    }

    boolean isEmpty() {
        return unfinished.isEmpty();
    }

    /** Bytes that the transport has yet to take. */
    long backlogBytes() {
        return queuedBytes - takenBytes();
    }

    int bufferBytes() {
        return staging.capacity();
    }

    /** Writes until nothing is left or the socket is full. */
    void flush() throws IOException {
        boolean socketFull = false;
        while (transport.flush()) {
            reportWritten();
            if (socketFull || unfinished.isEmpty()) return;
            if (!staging.hasRemaining()) stage();
            transport.write(staging);
            socketFull = staging.hasRemaining();
        }
    }

    /** Gives every unfinished frame its outcome, since the connection is closed. */
    void abandon() {
        unstaged.clear();
        for (Frame frame = unfinished.poll(); frame != null; frame = unfinished.poll()) {
            frame.listener().onOutcome(takenBytes() > frame.start() ? Outcome.PARTLY_WRITTEN : Outcome.NOT_WRITTEN);
        }
    }

    private long takenBytes() {
        return stagedBytes - staging.remaining();
    }

    private void reportWritten() {
        while (!unfinished.isEmpty() && unfinished.element().end() <= takenBytes()) {
            unfinished.remove().listener().onOutcome(Outcome.WRITTEN);
        }
    }

    private void stage() {
        int wanted = (int) Math.min(MAX_STAGING_BYTES, queuedBytes - stagedBytes);
        if (wanted > staging.capacity()) {
            staging = ByteBuffer.allocateDirect(Math.max(MIN_STAGING_BYTES, Integer.highestOneBit(2 * wanted - 1)));
        }
        staging.clear().limit(wanted);
        for (int filled = 0; filled < wanted; ) {
            ByteBuffer part = unstaged.element();
            int count = Math.min(part.remaining() - partOffset, wanted - filled);
            staging.put(filled, part, part.position() + partOffset, count);
            filled += count;
            partOffset += count;
            if (partOffset == part.remaining()) {
                unstaged.remove();
                partOffset = 0;
            }
        }
        stagedBytes += wanted;
    }
}
