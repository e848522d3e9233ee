package io.sluice.jmh.internal;

import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** From {@code send} to acknowledgement, per record, at each client's defaults. The broker shares this JVM's cores. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@Fork(
        value = 1,
        jvmArgsAppend = {"-Xms2g", "-Xmx2g", "-XX:+AlwaysPreTouch"})
@Warmup(iterations = 12, time = 1)
@Measurement(iterations = 15, time = 1)
public class WholeProducerBenchmark {
    private static final int RECORDS = 250_000;
    private static final int DEFAULT_BUFFER_BYTES = 32 << 20;

    @Param({"sluice", "apache"})
    public String client = "";

    @SuppressWarnings("NullAway.Init") // JMH calls open first.
    private Sending sending;

    @Setup
    public void open() {
        sending = new Sending(client, DEFAULT_BUFFER_BYTES);
    }

    @TearDown
    public void close() throws IOException {
        sending.close();
    }

    @Benchmark
    @OperationsPerInvocation(RECORDS)
    @OutputTimeUnit(TimeUnit.NANOSECONDS)
    public Object sendThenFlush() throws ExecutionException, InterruptedException {
        Future<?> last = sending.send(RECORDS);
        sending.flush();
        return last.get();
    }

    @Benchmark
    @OutputTimeUnit(TimeUnit.MICROSECONDS)
    public Object sendAndWait() throws ExecutionException, InterruptedException {
        return sending.send(1).get();
    }
}
