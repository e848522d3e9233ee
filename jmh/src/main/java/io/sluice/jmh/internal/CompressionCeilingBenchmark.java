package io.sluice.jmh.internal;

import io.sluice.compression.internal.Codec;
import io.sluice.compression.internal.Compressor;
import java.util.Objects;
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

/** Compressing a full batch, per record, with the copy into scratch space and the copy back that the producer makes. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(FullBatch.RECORDS)
@Fork(1)
@Warmup(iterations = 6, time = 1)
@Measurement(iterations = 12, time = 1)
public class CompressionCeilingBenchmark {
    @Param({"lz4", "zstd"})
    public String codec = "none";

    private final FullBatch[] batches = FullBatch.several();
    private final byte[] input = new byte[FullBatch.CAPACITY_BYTES];
    private final byte[] output = new byte[2 * FullBatch.CAPACITY_BYTES];
    private final byte[] chunk = new byte[2 * FullBatch.CAPACITY_BYTES];
    private Compressor compressor = Codec.NONE.newCompressor(0);
    private int next;

    @Setup
    public void chooseCodec() {
        Codec chosen = Objects.requireNonNull(Codec.forName(codec));
        compressor = chosen.newCompressor(chosen.defaultLevel());
    }

    @TearDown
    public void freeCodec() {
        compressor.close();
    }

    @Benchmark
    public byte[] compress() {
        int rawBytes = batches[next++ % batches.length].copyTo(input);
        System.arraycopy(output, 0, chunk, 0, compressor.compress(input, 0, rawBytes, output, 0));
        return chunk;
    }
}
