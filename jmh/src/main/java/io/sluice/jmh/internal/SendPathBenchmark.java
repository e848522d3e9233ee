package io.sluice.jmh.internal;

import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Threads;
import org.openjdk.jmh.annotations.Warmup;

/**
 * What {@code send} costs its caller, per record. The broker is frozen meanwhile, so the producer's other threads are
 * still, and it is thawed between shots, so buffers come from a warm pool.
 */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(
        value = 1,
        jvmArgsAppend = {"-Xms2g", "-Xmx2g", "-XX:+AlwaysPreTouch"})
@Warmup(iterations = 25)
@Measurement(iterations = 20)
public class SendPathBenchmark {
    private static final int RECORDS = 320_000;
    private static final int THREADS = 8;
    private static final int ROOM_FOR_A_SHOT_BYTES = 256 << 20;

    @Param({"sluice", "apache"})
    public String client = "";

    @SuppressWarnings("NullAway.Init") // JMH calls open first.
    private Sending sending;

    @Setup
    public void open() throws ExecutionException, InterruptedException {
        sending = new Sending(client, ROOM_FOR_A_SHOT_BYTES);
        sending.send(Orders.COUNT).get();
    }

    @Setup(Level.Iteration)
    public void freeze() {
        sending.broker().node(0).freeze();
    }

    @TearDown(Level.Iteration)
    public void drain() {
        sending.broker().node(0).thaw();
        sending.flush();
    }

    @TearDown
    public void close() throws IOException {
        sending.close();
    }

    @Benchmark
    @OperationsPerInvocation(RECORDS)
    public Future<?> oneThread() {
        return sending.send(RECORDS);
    }

    /** The time that a record takes its own thread, which includes waiting for a lock or a core. */
    @Benchmark
    @Threads(THREADS)
    @OperationsPerInvocation(RECORDS / THREADS)
    public Future<?> eightThreads() {
        return sending.send(RECORDS / THREADS);
    }
}
