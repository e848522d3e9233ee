package io.sluice.producer.concurrency;

import io.sluice.producer.Node;
import io.sluice.producer.PartitionInfo;
import io.sluice.producer.internal.accumulator.Batch;
import io.sluice.producer.internal.accumulator.BatchPreparer;
import io.sluice.producer.internal.accumulator.PartitionQueue;
import io.sluice.producer.internal.accumulator.QueueContext;
import io.sluice.producer.internal.accumulator.RecordAccumulator;
import io.sluice.producer.internal.accumulator.Refusal;
import io.sluice.producer.internal.accumulator.SenderSignals;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.completion.Callbacks;
import io.sluice.producer.internal.completion.IncompleteBatches;
import io.sluice.producer.internal.completion.RecordFuture;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.memory.ChunkPool;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.routing.Routes;
import io.sluice.producer.internal.routing.RoutingRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** The real accumulator and memory, with no Sender: a test plays its part. */
final class Bench implements SenderSignals {
    private static final String TOPIC = "orders";
    private static final Node[] LEADER = {new Node(0, "localhost", 9092)};
    private static final RoutingRules RULES = new RoutingRules(false, false, null, false);

    final MemoryBudget budget = new MemoryBudget(1 << 20, () -> {});
    final IncompleteBatches outstanding = new IncompleteBatches();
    final TopicQueues topic;
    private final RecordAccumulator accumulator;
    private long nextOffset;

    Bench(Settings settings) {
        QueueContext context = new QueueContext(
                budget,
                new ChunkPool(budget),
                outstanding,
                new Callbacks(Runnable::run),
                this,
                new StoppedClock(),
                () -> {},
                1 << 20,
                0);
        accumulator = new RecordAccumulator(
                settings,
                context,
                new BatchPreparer(Runnable::run, this),
                null); // no append here waits, so none has metrics
        try {
            topic = accumulator.topic(TOPIC);
        } catch (Refusal impossible) {
            throw new AssertionError(impossible);
        }
    }

    static Settings settings(String key, String value) {
        return Settings.parse(Map.of("bootstrap.servers", "localhost:9092", key, value));
    }

    /** Returns the record's future, or null if it was refused. */
    RecordFuture append(int partition) {
        RecordFuture future = new RecordFuture(0, -1, 1, null);
        try {
            accumulator.append(topic, partition, null, new byte[1], null, future, 0);
            return future;
        } catch (Refusal refusal) {
            return null;
        }
    }

    /** Metadata arrives, and says that the topic has this many partitions. */
    void learn(int partitionCount) {
        List<PartitionInfo> partitions = new ArrayList<>();
        for (int i = 0; i < partitionCount; i++) partitions.add(new PartitionInfo(TOPIC, i, LEADER[0], LEADER, LEADER));
        topic.unrouted()
                .drain(
                        new Routes(partitions, partitionCount, 0, RULES, topic, new SplittableRandom(0)),
                        new ArrayList<>());
    }

    /** Takes each partition's oldest batch, and acknowledges as many offsets as it had records at that moment. */
    boolean sendOnce() {
        boolean sent = false;
        for (PartitionQueue queue : topic.queues()) {
            if (queue.peek() == null) continue;
            Batch batch = queue.take(new ArrayList<>());
            long baseOffset = nextOffset;
            nextOffset += batch.recordCount();
            batch.succeed(baseOffset, -1);
            batch.complete();
            sent = true;
        }
        return sent;
    }

    /** Sends what is left, and checks that this gives all memory back. Returns how many records were ever sent. */
    long sendTheRest() {
        if (sendOnce()) return sendTheRest();
        Race.check(outstanding.isEmpty(), "records are still counted as outstanding");
        Race.check(budget.freeBytes() == budget.capacityBytes(), "memory was lost");
        return nextOffset;
    }

    static long offsetOf(RecordFuture record) {
        Race.check(record.isDone(), "a record has no outcome");
        return record.join().offset();
    }

    @Override
    public void onChanged(PartitionQueue queue) {}

    @Override
    public void wakeBy(long nanos) {}

    @Override
    public void onMetadataWanted(TopicQueues wanted) {}

    @Override
    public void onBroken(Throwable cause) {
        throw new AssertionError(cause);
    }
}
