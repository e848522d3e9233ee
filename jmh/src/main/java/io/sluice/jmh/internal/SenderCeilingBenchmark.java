package io.sluice.jmh.internal;

import io.sluice.protocol.internal.net.PlainTransport;
import io.sluice.protocol.internal.net.Transport;
import io.sluice.protocol.internal.tls.TlsTransport;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** What the Sender does to each byte of a full batch, per record. Its work per request and per response is left out. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(FullBatch.RECORDS)
@Fork(1)
@Warmup(iterations = 6, time = 1)
@Measurement(iterations = 12, time = 1)
public class SenderCeilingBenchmark {
    private final FullBatch[] batches = FullBatch.several();
    private final Transport nowhere = new PlainTransport(new DiscardingChannel());
    private int next;

    /** A connection over loopback whose other end reads and forgets. */
    @State(Scope.Thread)
    @SuppressWarnings("NullAway.Init") // JMH calls open first.
    public static class Socket {
        private Loopback loopback;
        private Transport transport;

        @Setup
        public void open() throws IOException {
            loopback = new Loopback();
            loopback.startDraining();
            transport = new PlainTransport(loopback.client());
        }

        @TearDown
        public void close() throws IOException {
            loopback.close();
        }
    }

    /** A TLS session with the JDK's preferred protocol and cipher, whose records go nowhere. */
    @State(Scope.Thread)
    @SuppressWarnings("NullAway.Init") // JMH calls open first.
    public static class Session {
        private Transport transport;

        @Setup
        public void open() throws IOException, GeneralSecurityException, InterruptedException {
            transport = new TlsTransport(new DiscardingChannel(), TlsSessions.establishedClient());
        }
    }

    /** The checksum, and the copy into the buffer that the socket reads. */
    @Benchmark
    public long checksumAndStage() throws IOException {
        return write(nextBatch().checksummed(), nowhere);
    }

    /** The same with the system calls. Over loopback they include some of the receiver's work. */
    @Benchmark
    public long checksumStageAndWrite(Socket socket) throws IOException {
        return write(nextBatch().checksummed(), socket.transport);
    }

    /** Encryption with its copies, which under TLS takes the place of staging. It has no checksum and no system call. */
    @Benchmark
    @Warmup(iterations = 15, time = 1) // the cipher is slow until it has been compiled to AES instructions
    public long encrypt(Session session) throws IOException {
        return write(nextBatch().chunks(), session.transport);
    }

    private FullBatch nextBatch() {
        return batches[next++ % batches.length];
    }

    private static long write(List<ByteBuffer> parts, Transport transport) throws IOException {
        if (!transport.write(new ArrayDeque<>(parts))) {
            throw new IllegalStateException("The channel took only a part of the batch");
        }
        return transport.sentBytes();
    }
}
