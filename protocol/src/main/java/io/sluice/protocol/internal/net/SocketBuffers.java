package io.sluice.protocol.internal.net;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Queue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes non-blocking sockets through a few direct buffers that all connections of the process share.
 *
 * <p>A socket needs direct memory, of which a container may allow as little as 10 MiB. Given heap buffers, the JDK copies
 * each to a direct buffer of the same size, and keeps those for the life of the thread. Here a buffer is held only for the
 * system calls of one read or write, so there are as many as threads have been in such calls at the same moment,
 * up to a limit.
 */
public final class SocketBuffers {
    /** Holds eight TLS records. Larger writes are no cheaper per byte. */
    private static final int BUFFER_BYTES = 132 * 1024;

    /** For a thread that finds every buffer in use. The JDK then keeps a direct buffer of this size for that thread. */
    private static final int HEAP_BUFFER_BYTES = 16 * 1024;

    private static final int MAX_BUFFERS = Math.min(16, 2 * Runtime.getRuntime().availableProcessors());
    private static final AtomicReferenceArray<@Nullable ByteBuffer> FREE = new AtomicReferenceArray<>(MAX_BUFFERS);
    private static final Semaphore UNALLOCATED = new Semaphore(MAX_BUFFERS);

    /** The JDK collects garbage and sleeps for half a second before it refuses direct memory, so we seldom ask again. */
    private static final long PAUSE_AFTER_REFUSAL_NANOS = TimeUnit.MINUTES.toNanos(1);

    private static volatile long refusedNanos = System.nanoTime() - PAUSE_AFTER_REFUSAL_NANOS;

    private SocketBuffers() {}

    /** Reads once, as far as the target has room. Returns the count, or -1 at the end of the stream. */
    public static int read(SocketChannel channel, ByteBuffer target) throws IOException {
        ByteBuffer staging = borrow();
        try {
            int count = channel.read(staging.limit(Math.min(staging.capacity(), target.remaining())));
            target.put(staging.flip());
            return count;
        } catch (OutOfMemoryError e) {
            throw noDirectMemory(e);
        } finally {
            giveBack(staging);
        }
    }

    /** Writes as much of the buffer as the socket takes, and moves its position by that much. */
    public static void write(SocketChannel channel, ByteBuffer source) throws IOException {
        ByteBuffer staging = borrow();
        try {
            for (boolean tookAll = true; tookAll && source.hasRemaining(); ) {
                append(staging.clear(), source);
                source.position(source.position() + channel.write(staging.flip()));
                tookAll = !staging.hasRemaining();
            }
        } catch (OutOfMemoryError e) {
            throw noDirectMemory(e);
        } finally {
            giveBack(staging);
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
        ByteBuffer staging = borrow();
        try {
            for (ByteBuffer source : sources) {
                append(staging, source);
                if (!staging.hasRemaining()) break;
            }
            int count = channel.write(staging.flip());
            drop(sources, count);
            onWritten.accept(count);
            return !staging.hasRemaining();
        } catch (OutOfMemoryError e) {
            throw noDirectMemory(e);
        } finally {
            giveBack(staging);
        }
    }

    /** Copies what fits, and leaves the source's position where it is. */
    private static void append(ByteBuffer staging, ByteBuffer source) {
        int count = Math.min(source.remaining(), staging.remaining());
        staging.put(staging.position(), source, source.position(), count).position(staging.position() + count);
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

    /** Never waits: a thread that holds a buffer may have lost its CPU, and must not hold up other producers. */
    private static ByteBuffer borrow() {
        for (int i = 0; i < MAX_BUFFERS; i++) {
            ByteBuffer free = FREE.get(i);
            if (free != null && FREE.compareAndSet(i, free, null)) return free.clear();
        }
        boolean mayAsk = System.nanoTime() - refusedNanos >= PAUSE_AFTER_REFUSAL_NANOS;
        if (mayAsk && UNALLOCATED.tryAcquire()) {
            try {
                return ByteBuffer.allocateDirect(BUFFER_BYTES);
            } catch (OutOfMemoryError noDirectMemory) {
                refusedNanos = System.nanoTime();
                UNALLOCATED.release();
            }
        }
        return ByteBuffer.allocate(HEAP_BUFFER_BYTES);
    }

    /** There is a place for every buffer, so one is soon found. */
    private static void giveBack(ByteBuffer buffer) {
        if (!buffer.isDirect()) return;
        for (int i = 0; !FREE.compareAndSet(i, null, buffer); ) i = (i + 1) % MAX_BUFFERS;
    }

    /** The JDK could not even get the little direct memory through which it copies a heap buffer. */
    private static IOException noDirectMemory(OutOfMemoryError cause) {
        return new IOException("this JVM has no direct memory left for its sockets (-XX:MaxDirectMemorySize)", cause);
    }
}
