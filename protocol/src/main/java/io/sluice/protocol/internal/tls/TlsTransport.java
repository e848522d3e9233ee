package io.sluice.protocol.internal.tls;

import io.sluice.protocol.internal.net.SocketBuffers;
import io.sluice.protocol.internal.net.Transport;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * TLS over a connected, non-blocking socket, for either end: the engine knows which. One thread only.
 *
 * <p>An outgoing byte is copied twice. The engine gathers it from the caller's buffer into a run of records on the heap,
 * where the JDK's ciphers are fastest, and {@link SocketBuffers} then takes those to the socket.
 */
public final class TlsTransport implements Transport {
    /** One system call carries up to this many 16 KiB records. */
    private static final int MAX_RECORDS_PER_WRITE = 8;

    private static final int RECORD_HEADER_BYTES = 5;
    private static final int RECORD_PAYLOAD_BYTES = 16 * 1024;

    private final SocketChannel channel;
    private final SSLEngine engine;
    private final @Nullable Consumer<Runnable> taskRunner;
    private final ByteBuffer[] nothing = {ByteBuffer.allocate(0)};
    private long sentBytes;

    // Between calls, each buffer holds its bytes from position to limit.
    private ByteBuffer encryptedOut = ByteBuffer.allocate(0);
    private ByteBuffer encryptedIn = ByteBuffer.allocate(0);
    private ByteBuffer plainIn = ByteBuffer.allocate(0);

    private boolean begun;
    private boolean awaitingTasks;
    private boolean ended;

    /** Does all the work of the handshake on the calling thread. */
    public TlsTransport(SocketChannel channel, SSLEngine engine) {
        this(channel, engine, null);
    }

    /**
     * Hands the handshake's slow work, such as checking certificates, to {@code taskRunner}. The handshake then stands
     * still until {@link #tasksDone} is called.
     */
    public TlsTransport(SocketChannel channel, SSLEngine engine, @Nullable Consumer<Runnable> taskRunner) {
        this.channel = channel;
        this.engine = engine;
        this.taskRunner = taskRunner;
    }

    public void tasksDone() {
        awaitingTasks = false;
    }

    @Override
    public boolean handshake() throws IOException {
        if (!begun) engine.beginHandshake();
        begun = true;
        while (!awaitingTasks) {
            HandshakeStatus status = engine.getHandshakeStatus();
            if (status == HandshakeStatus.NEED_WRAP) {
                encrypt(nothing); // a whole flight of messages leaves in one write
                continue;
            }
            if (!flush()) return false;
            if (status == HandshakeStatus.NOT_HANDSHAKING) return true;
            if (status == HandshakeStatus.NEED_TASK) {
                delegate();
            } else if (!decrypt() && !receive() && !ended) {
                return false;
            }
            if (ended) throw new EOFException("The peer closed the connection during the TLS handshake");
        }
        return false;
    }

    private void delegate() {
        if (taskRunner == null) {
            runTasks();
        } else {
            awaitingTasks = true;
            taskRunner.accept(this::runTasks);
        }
    }

    private void runTasks() {
        for (Runnable task = engine.getDelegatedTask(); task != null; task = engine.getDelegatedTask()) {
            task.run();
        }
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        while (!plainIn.hasRemaining()) {
            if (ended) return -1;
            if (decrypt()) {
                continueHandshake();
            } else if (!receive() && !ended) {
                return 0;
            }
        }
        int count = Math.min(plainIn.remaining(), target.remaining());
        target.put(plainIn.slice(plainIn.position(), count));
        plainIn.position(plainIn.position() + count);
        return count;
    }

    /** After the handshake the peer may still ask for new keys. */
    private void continueHandshake() throws IOException {
        while (!ended) {
            HandshakeStatus status = engine.getHandshakeStatus();
            if (status == HandshakeStatus.NEED_TASK) {
                runTasks();
            } else if (status == HandshakeStatus.NEED_WRAP) {
                encrypt(nothing);
                flush();
            } else {
                return;
            }
        }
    }

    @Override
    public boolean write(Queue<ByteBuffer> sources) throws IOException {
        boolean moving = true;
        while (moving && flush() && !sources.isEmpty()) {
            for (int records = 0; moving && records < MAX_RECORDS_PER_WRITE && !sources.isEmpty(); records++) {
                moving = encrypt(nextRecordOf(sources));
                while (!sources.isEmpty() && !sources.element().hasRemaining()) sources.remove();
            }
        }
        return sources.isEmpty() && !encryptedOut.hasRemaining();
    }

    /** The engine looks at every buffer that it is given, so it gets only enough to fill a record. */
    private static ByteBuffer[] nextRecordOf(Queue<ByteBuffer> sources) {
        List<ByteBuffer> parts = new ArrayList<>();
        long bytes = 0;
        for (ByteBuffer source : sources) {
            parts.add(source);
            bytes += source.remaining();
            if (bytes >= RECORD_PAYLOAD_BYTES) break;
        }
        return parts.toArray(new ByteBuffer[0]);
    }

    @Override
    public long sentBytes() {
        return sentBytes;
    }

    @Override
    public int writeBufferBytes() {
        return encryptedOut.capacity();
    }

    /** Returns whether the socket has taken all that is encrypted. */
    private boolean flush() throws IOException {
        if (encryptedOut.hasRemaining()) SocketBuffers.write(channel, encryptedOut);
        return !encryptedOut.hasRemaining();
    }

    @Override
    public boolean hasBufferedOutput() {
        return encryptedOut.hasRemaining();
    }

    @Override
    public boolean hasBufferedInput() {
        if (plainIn.hasRemaining() || ended) return true;
        int bodyBytes = encryptedIn.remaining() - RECORD_HEADER_BYTES;
        return bodyBytes >= 0
                && bodyBytes >= encryptedIn.getChar(encryptedIn.position() + RECORD_HEADER_BYTES - Character.BYTES);
    }

    /** Sends the pending alert or close_notify first, if the socket will take that at once. */
    @Override
    public void close() throws IOException {
        try (channel) {
            // A running task holds the engine's lock.
            if (!begun || awaitingTasks || encryptedOut.hasRemaining()) return;
            engine.closeOutbound();
            wrap(nothing);
            flush();
        }
    }

    /** Encrypts one record, and returns whether that achieved anything. */
    private boolean encrypt(ByteBuffer[] sources) throws IOException {
        SSLEngineResult result = wrap(sources);
        if (result.getStatus() != SSLEngineResult.Status.OK) {
            throw new EOFException("The peer has ended the TLS session");
        }
        return result.bytesProduced() > 0;
    }

    private SSLEngineResult wrap(ByteBuffer[] sources) throws SSLException {
        encryptedOut = withRoom(encryptedOut, engine.getSession().getPacketBufferSize());
        int start = startAppending(encryptedOut);
        try {
            SSLEngineResult result = engine.wrap(sources, encryptedOut);
            sentBytes += result.bytesConsumed();
            return result;
        } finally {
            encryptedOut.limit(encryptedOut.position()).position(start);
        }
    }

    /** Decrypts one record, and returns false if no whole one has arrived. */
    private boolean decrypt() throws SSLException {
        if (!encryptedIn.hasRemaining()) return false;
        plainIn = withRoom(plainIn, engine.getSession().getApplicationBufferSize());
        int start = startAppending(plainIn);
        SSLEngineResult.Status status;
        try {
            status = engine.unwrap(encryptedIn, plainIn).getStatus();
        } finally {
            plainIn.limit(plainIn.position()).position(start);
        }
        if (status == SSLEngineResult.Status.CLOSED) ended = true;
        return status != SSLEngineResult.Status.BUFFER_UNDERFLOW;
    }

    /** Reads from the socket once, and returns whether anything came. */
    private boolean receive() throws IOException {
        encryptedIn = withRoom(encryptedIn, engine.getSession().getPacketBufferSize());
        int start = startAppending(encryptedIn);
        try {
            int count = SocketBuffers.read(channel, encryptedIn);
            ended = count < 0;
            return count > 0;
        } finally {
            encryptedIn.limit(encryptedIn.position()).position(start);
        }
    }

    /** Turns the buffer to appending, and returns where its bytes begin. */
    private static int startAppending(ByteBuffer buffer) {
        int start = buffer.position();
        buffer.position(buffer.limit()).limit(buffer.capacity());
        return start;
    }

    /** The same bytes with room after them. Buffers grow with use, so a quiet connection stays small. */
    private static ByteBuffer withRoom(ByteBuffer buffer, int roomBytes) {
        if (!buffer.hasRemaining()) buffer.limit(0);
        if (buffer.capacity() - buffer.limit() >= roomBytes) return buffer;
        if (buffer.capacity() - buffer.remaining() >= roomBytes) {
            return buffer.compact().flip();
        }
        int capacity = Math.max(2 * buffer.capacity(), buffer.remaining() + roomBytes);
        return ByteBuffer.allocate(capacity).put(buffer).flip();
    }
}
