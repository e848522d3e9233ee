package io.sluice.jmh.internal;

import io.sluice.broker.MiniBroker;
import io.sluice.producer.ByteArraySerializer;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.KafkaProducer;
import io.sluice.producer.Producer;
import io.sluice.producer.RecordWriter;
import io.sluice.producer.WriteListener;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** What a writer costs its thread, per record. The broker is frozen meanwhile, as in {@link SendPathBenchmark}. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(WriterCeilingBenchmark.RECORDS)
@Fork(
        value = 1,
        jvmArgsAppend = {"-Xms2g", "-Xmx2g", "-XX:+AlwaysPreTouch"})
@Warmup(iterations = 60)
@Measurement(iterations = 60)
public class WriterCeilingBenchmark {
    /** Few enough that the writer reuses all its lists of numbers, as it does when the broker keeps up. */
    static final int RECORDS = 240_000;

    private static final String TOPIC = "orders";
    private static final int ROOM_FOR_A_SHOT_BYTES = 256 << 20;

    private final Orders orders = new Orders();
    private final MiniBroker broker = MiniBroker.start();
    private final Producer<byte[], byte[]> producer = new KafkaProducer<>(
            Map.of("bootstrap.servers", broker.bootstrapServers(), "buffer.memory", ROOM_FOR_A_SHOT_BYTES),
            new ByteArraySerializer(),
            new ByteArraySerializer());
    private final LatestFailure listener = new LatestFailure();
    private final RecordWriter writer = producer.writer(TOPIC, listener);

    @Setup
    public void connect() {
        broker.createTopic(TOPIC, 12, Map.of("retention.bytes", "1048576"));
        append();
        writer.flush();
    }

    @Setup(Level.Iteration)
    public void freeze() {
        broker.node(0).freeze();
    }

    @TearDown(Level.Iteration)
    public void drain() {
        broker.node(0).thaw();
        writer.flush();
        DeliveryException failure = listener.failure;
        if (failure != null) throw failure;
    }

    @TearDown
    public void close() {
        try (broker) {
            producer.close();
        }
    }

    /** Keyed records over 12 partitions. */
    @Benchmark
    public long append() {
        long last = 0;
        for (int i = 0; i < RECORDS; i++) last = writer.write(orders.key(i), orders.value(i));
        return last;
    }

    /**
     * An upper bound on the time for which one append holds a partition's lock. With the time and the partition given, all
     * that is left outside the lock is to measure the record and find its queue. No other thread contends.
     */
    @Benchmark
    public long holdPartitionLock() {
        long nowMillis = System.currentTimeMillis();
        long last = 0;
        for (int i = 0; i < RECORDS; i++) {
            last = writer.partition(0).timestamp(nowMillis).write(null, orders.value(i));
        }
        return last;
    }

    private static final class LatestFailure implements WriteListener {
        volatile @Nullable DeliveryException failure;

        @Override
        public void onWritten(int count) {
            // Only a failure would spoil the figure.
        }

        @Override
        public void onFailed(long number, DeliveryException cause) {
            failure = cause;
        }
    }
}
