package io.sluice.jmh.internal;

import io.sluice.producer.internal.routing.Murmur2;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.internals.BuiltInPartitioner;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** From a key to its partition. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(1)
@Warmup(iterations = 6, time = 1)
@Measurement(iterations = 15, time = 1)
public class PartitionerBenchmark {
    @Param("12")
    public int partitions;

    private final Orders orders = new Orders();
    private int next;

    @Benchmark
    public int sluice() {
        return Murmur2.partition(Murmur2.hash(orders.key(next++)), partitions);
    }

    @Benchmark
    public int apache() {
        return BuiltInPartitioner.partitionForKey(orders.key(next++), partitions);
    }
}
