package io.sluice.protocol.internal.net;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes non-blocking sockets through a few direct buffers that all connections of the process share.
 *
 * <p>A socket needs direct memory, of which a container may allow as little as 10 MiB. Given heap buffers, the JDK copies
 * each to a direct buffer of the same size, and keeps those for the life of the thread. Here a buffer is held only for the
 * system calls of one read or write, so there are as many as threads have been in such calls at the same moment.
 */
public final class SocketBuffers {
    /** Holds eight TLS records. Larger writes are no cheaper per byte. */
    private static final int BUFFER_BYTES = 132 * 1024;

    /** What is asked for when the application has left no room for a whole buffer. */
    private static final int SMALL_BUFFER_BYTES = 8 * 1024;

    private static final int MAX_BUFFERS = 16;
    private static final Slot[] SLOTS =
            new Slot[Math.min(MAX_BUFFERS, 2 * Runtime.getRuntime().availableProcessors())];

    /** The JDK collects garbage and sleeps for half a second before it refuses direct memory, so we seldom ask again. */
    private static final long PAUSE_AFTER_REFUSAL_NANOS = TimeUnit.MINUTES.toNanos(1);

    private static volatile long refusedNanos = System.nanoTime() - PAUSE_AFTER_REFUSAL_NANOS;

    static {
        for (int i = 0; i < SLOTS.length; i++) SLOTS[i] = new Slot();
    }

    private SocketBuffers() {}

    /** Reads once, as far as the target has room. Returns the count, or -1 at the end of the stream. */
    public static int read(SocketChannel channel, ByteBuffer target) throws IOException {
        Slot slot = borrow();
        try {
            ByteBuffer direct = slot.cleared();
            int count = channel.read(direct.limit(Math.min(direct.capacity(), target.remaining())));
            target.put(direct.flip());
            return count;
        } finally {
            slot.lock.unlock();
        }
    }

    /** Writes as much of the buffer as the socket takes, and moves its position by that much. */
    public static void write(SocketChannel channel, ByteBuffer source) throws IOException {
        Slot slot = borrow();
        try {
            for (boolean tookAll = true; tookAll && source.hasRemaining(); ) {
                ByteBuffer direct = slot.cleared();
                append(direct, source);
                source.position(source.position() + channel.write(direct.flip()));
                tookAll = !direct.hasRemaining();
            }
        } finally {
            slot.lock.unlock();
        }
    }

    /**
     * Offers the socket one bufferful from the head of the queue, and drops from the queue what it took. What it did not take
     * is copied again next time, which costs far less than the system call.
     *
     * @param onWritten hears how many bytes the socket took
     * @return whether it took all that it was offered
     */
    static boolean writeOnce(SocketChannel channel, Queue<ByteBuffer> sources, IntConsumer onWritten)
            throws IOException {
        Slot slot = borrow();
        try {
            ByteBuffer direct = slot.cleared();
            for (ByteBuffer source : sources) {
                append(direct, source);
                if (!direct.hasRemaining()) break;
            }
            int count = channel.write(direct.flip());
            drop(sources, count);
            onWritten.accept(count);
            return !direct.hasRemaining();
        } finally {
            slot.lock.unlock();
        }
    }

    /** Copies what fits, and leaves the source's position where it is. */
    private static void append(ByteBuffer direct, ByteBuffer source) {
        int count = Math.min(source.remaining(), direct.remaining());
        direct.put(direct.position(), source, source.position(), count).position(direct.position() + count);
    }

    private static void drop(Queue<ByteBuffer> sources, int bytes) {
        int left = bytes;
        while (!sources.isEmpty() && sources.element().remaining() <= left) {
            ByteBuffer used = sources.remove();
            left -= used.remaining();
            used.position(used.limit());
        }
        if (left > 0) sources.element().position(sources.element().position() + left);
    }

    /** Returns a slot that has a buffer and is locked. If all are in use, it waits for the first. */
    private static Slot borrow() throws IOException {
        for (Slot slot : SLOTS) {
            if (!slot.lock.tryLock()) continue;
            if (slot.isFullSize() || (mayAllocate() && slot.allocate(BUFFER_BYTES)) || slot.buffer != null) return slot;
            slot.lock.unlock();
            break;
        }
        Slot first = SLOTS[0];
        first.lock.lock();
        try {
            if (first.buffer != null || first.allocate(SMALL_BUFFER_BYTES)) return first;
        } finally {
            if (first.buffer == null) first.lock.unlock();
        }
        throw new IOException("this JVM has no direct memory left for its sockets (-XX:MaxDirectMemorySize)");
    }

    private static boolean mayAllocate() {
        return System.nanoTime() - refusedNanos >= PAUSE_AFTER_REFUSAL_NANOS;
    }

    private static final class Slot {
        final ReentrantLock lock = new ReentrantLock();

        /** Guarded by the lock. */
        @Nullable
        ByteBuffer buffer;

        boolean isFullSize() {
            return buffer != null && buffer.capacity() == BUFFER_BYTES;
        }

        boolean allocate(int bytes) {
            try {
                buffer = ByteBuffer.allocateDirect(bytes);
                return true;
            } catch (OutOfMemoryError noDirectMemory) {
                refusedNanos = System.nanoTime();
                return false;
            }
        }

        ByteBuffer cleared() {
            return Objects.requireNonNull(buffer).clear();
        }
    }
}
