package io.sluice.protocol.internal.net;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Cuts incoming bytes into frames. One read from the transport may bring many frames, or a part of one. */
final class FrameReader {
    private static final int MIN_BUFFER_BYTES = 2 * 1024;
    private static final int MAX_BUFFER_BYTES = 128 * 1024;
    private static final int GROWTH_FACTOR = 4;
    private static final int BETWEEN_FRAMES = -1;
    private static final byte[] EMPTY = {};

    private final Transport transport;
    private int maxFrameBytes;

    /** Bytes that were read but belong to no frame yet. */
    private ByteBuffer input = ByteBuffer.allocate(0);

    /** The last read left room, so another would find nothing: the selector will say when to try again. */
    private boolean drained;

    private int frameBytes = BETWEEN_FRAMES;
    private byte[] frame = EMPTY;
    private int arrivedBytes;

    FrameReader(Transport transport, int maxFrameBytes) {
        this.transport = transport;
        this.maxFrameBytes = maxFrameBytes;
    }

    void setMaxFrameBytes(int maxFrameBytes) {
        this.maxFrameBytes = maxFrameBytes;
    }

    @Nullable
    ByteBuffer read() throws IOException {
        while (!assemble()) {
            if (!fill()) return null;
        }
        ByteBuffer whole = ByteBuffer.wrap(frame);
        frameBytes = BETWEEN_FRAMES;
        frame = EMPTY;
        arrivedBytes = 0;
        return whole;
    }

    ByteBuffer unfinishedFrame() {
        return ByteBuffer.wrap(frame, 0, arrivedBytes);
    }

    int bufferBytes() {
        return input.capacity() + frame.length;
    }

    int announcedFrameBytes() {
        return frameBytes;
    }

    /** Moves input into the frame, and returns whether that is complete. */
    private boolean assemble() throws FrameSizeException {
        if (frameBytes == BETWEEN_FRAMES) {
            if (input.remaining() < Integer.BYTES) return false;
            int announced = input.getInt();
            if (announced < 0 || announced > maxFrameBytes) throw new FrameSizeException(announced, maxFrameBytes);
            frameBytes = announced;
        }
        int count = Math.min(input.remaining(), frameBytes - arrivedBytes);
        if (arrivedBytes + count > frame.length) frame = Arrays.copyOf(frame, capacityFor(arrivedBytes + count));
        input.get(frame, arrivedBytes, count);
        arrivedBytes += count;
        return arrivedBytes == frameBytes;
    }

    /** A length is only a claim, so the frame grows with what has arrived, in steps that end exactly at its length. */
    private int capacityFor(int neededBytes) {
        int capacity = frameBytes;
        while (capacity / GROWTH_FACTOR >= neededBytes) {
            capacity /= GROWTH_FACTOR;
        }
        return capacity;
    }

    private boolean fill() throws IOException {
        if (drained && !transport.hasBufferedInput()) {
            drained = false;
            return false;
        }
        boolean wasFull = input.limit() == input.capacity();
        if (wasFull && input.capacity() < MAX_BUFFER_BYTES) {
            int capacity = Math.max(MIN_BUFFER_BYTES, GROWTH_FACTOR * input.capacity());
            input = ByteBuffer.allocate(capacity).put(input);
        } else {
            input.compact();
        }
        int count = transport.read(input);
        drained = count > 0 && input.hasRemaining();
        input.flip();
        if (count < 0) {
            boolean midFrame = frameBytes != BETWEEN_FRAMES || input.hasRemaining();
            throw new EOFException("The peer closed the connection" + (midFrame ? " in the middle of a frame" : ""));
        }
        return count > 0;
    }
}
