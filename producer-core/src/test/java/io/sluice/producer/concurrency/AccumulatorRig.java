package io.sluice.producer.concurrency;

import io.sluice.producer.Node;
import io.sluice.producer.PartitionInfo;
import io.sluice.producer.internal.accumulator.AdaptiveLinger;
import io.sluice.producer.internal.accumulator.BatchPreparer;
import io.sluice.producer.internal.accumulator.PartitionQueue;
import io.sluice.producer.internal.accumulator.ProducerBatch;
import io.sluice.producer.internal.accumulator.QueueContext;
import io.sluice.producer.internal.accumulator.RecordAccumulator;
import io.sluice.producer.internal.accumulator.Refusal;
import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.completion.CallbackRunner;
import io.sluice.producer.internal.completion.IncompleteBatches;
import io.sluice.producer.internal.completion.RecordFuture;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.memory.ChunkPool;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.network.Clock;
import io.sluice.producer.internal.routing.Routes;
import io.sluice.producer.internal.routing.RoutingRules;
import io.sluice.producer.internal.sender.Mailbox;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;

/** The real accumulator, memory and mailbox, with no Sender: a test plays its part. */
final class AccumulatorRig {
    private static final String TOPIC = "orders";
    private static final Node[] LEADER = {new Node(0, "localhost", 9092)};
    private static final RoutingRules RULES = new RoutingRules(false, false, null, false);

    final AtomicBoolean senderWoken = new AtomicBoolean();
    final Mailbox mailbox = new Mailbox(() -> senderWoken.set(true));
    final MemoryBudget budget = new MemoryBudget(1 << 20, () -> {});
    final IncompleteBatches incomplete = new IncompleteBatches();
    final RecordAccumulator accumulator;
    final TopicQueues topic;

    private long nextOffset;

    AccumulatorRig(Settings settings) {
        Clock clock = new StoppedClock();
        QueueContext context = new QueueContext(
                budget,
                new ChunkPool(budget),
                incomplete,
                new CallbackRunner(Runnable::run, clock),
                mailbox,
                new AdaptiveLinger(),
                clock,
                () -> {},
                1 << 20,
                1 << 20,
                true,
                0);
        // No append here waits, so none has metrics.
        accumulator = new RecordAccumulator(
                settings, context, new BatchPreparer(Runnable::run, mailbox), Runnable::run, null);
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
            accumulator.append(accumulator.topic(TOPIC), partition, null, new byte[1], null, future, 0);
            return future;
        } catch (Refusal refusal) {
            return null;
        }
    }

    /** Metadata arrives, and says that the topic has this many partitions. */
    void learn(int partitionCount) {
        List<PartitionInfo> partitions = new ArrayList<>();
        for (int i = 0; i < partitionCount; i++) partitions.add(new PartitionInfo(TOPIC, i, LEADER[0], LEADER, LEADER));
        accumulator.onRoutes(topic, new Routes(partitions, partitionCount, 0, RULES, topic, new SplittableRandom(0)));
    }

    /** Reads the mail as the Sender does, and returns when the first linger that it learnt of ends. */
    long readSignals() {
        long deadlineNanos = Long.MAX_VALUE;
        for (PartitionQueue queue = mailbox.takeChanged(); queue != null; ) {
            PartitionQueue next = queue.nextChanged;
            queue.clearSignal();
            deadlineNanos = Math.min(
                    deadlineNanos, queue.isAwaitedByFlush() ? 0 : queue.peek().lingerEndNanos());
            queue = next;
        }
        return deadlineNanos;
    }

    /** Takes each partition's oldest batch, and acknowledges as many offsets as it had records at that moment. */
    boolean sendOnce() {
        boolean sent = false;
        for (PartitionQueue queue : topic.queues()) {
            if (queue.peek() == null) continue;
            ProducerBatch batch = queue.take();
            long baseOffset = nextOffset;
            nextOffset += batch.recordCount();
            batch.succeed(baseOffset, -1);
            batch.completion().run();
            sent = true;
        }
        return sent;
    }

    /** Sends what is left, and checks that this gives all memory back. Returns how many records were ever sent. */
    long sendTheRest() {
        if (sendOnce()) return sendTheRest();
        Race.check(incomplete.isEmpty(), "records are still counted as incomplete");
        Race.check(budget.freeBytes() == budget.capacityBytes(), "memory was lost");
        return nextOffset;
    }

    static long offsetOf(RecordFuture record) {
        Race.check(record.isDone(), "a record has no outcome");
        return record.join().offset();
    }
}
