package io.sluice.jmh.internal;

import io.sluice.producer.Callback;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.completion.BatchRecipients;
import io.sluice.producer.internal.completion.CallbackRunner;
import io.sluice.producer.internal.completion.RecordFuture;
import io.sluice.producer.internal.network.Clock;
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
import org.openjdk.jmh.annotations.Warmup;

/** Completing the futures of full batches, per record. Each has a callback that reads its offset. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(FullBatch.IN_TURN * FullBatch.RECORDS)
@Fork(1)
@Warmup(iterations = 6, time = 1)
@Measurement(iterations = 12, time = 1)
public class CallbackCeilingBenchmark {
    /** As many records as a busy partition makes room for at a time. */
    private static final int RECORDS_PER_SEGMENT = 256;

    private final Partition partition = new Partition();
    private final BatchRecipients[] batches = new BatchRecipients[FullBatch.IN_TURN];
    private final Callback callback = this::onCompletion;
    private long offsetSum;

    @Setup(Level.Invocation)
    public void fillBatches() {
        for (int index = 0; index < batches.length; index++) {
            BatchRecipients batch = new BatchRecipients(partition);
            for (int i = 0; i < FullBatch.RECORDS; i++) {
                RecordFuture future = new RecordFuture(0, -1, Orders.VALUE_BYTES, callback);
                if (!future.hasRoomIn(batch)) future.makeRoomIn(batch, RECORDS_PER_SEGMENT);
                future.join(batch);
            }
            batches[index] = batch;
        }
    }

    @Benchmark
    public long complete() {
        for (BatchRecipients batch : batches) batch.onAcknowledged(0, FullBatch.RECORDS, 0, -1);
        return offsetSum;
    }

    private void onCompletion(RecordMetadata metadata, @Nullable Exception failure) {
        if (failure == null) offsetSum += metadata.offset();
    }

    /** Stands in for the partition's queue, which is told once for a batch. */
    private static final class Partition implements BatchRecipients.SourceQueue {
        private final TopicPartition name = new TopicPartition("orders", 0);
        private final CallbackRunner callbacks = new CallbackRunner(Runnable::run, Clock.system());

        @Override
        public TopicPartition partition() {
            return name;
        }

        @Override
        public CallbackRunner callbacks() {
            return callbacks;
        }

        @Override
        public void onCompleted(BatchRecipients records, long bookkeepingBytes) {
            // No memory was reserved.
        }

        @Override
        public void onAwaited() {
            // Nothing lingers.
        }
    }
}
