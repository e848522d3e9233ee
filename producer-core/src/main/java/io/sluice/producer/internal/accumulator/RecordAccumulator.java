package io.sluice.producer.internal.accumulator;

import io.sluice.producer.Reason;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.completion.RecordFuture;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.memory.Budget;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.producer.internal.routing.Routes;
import io.sluice.protocol.internal.record.BatchHeader;
import io.sluice.protocol.internal.record.RecordWriter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Turns serialized records into batches, on the callers' threads. */
public final class RecordAccumulator {
    /** A topic's sequence numbers are kept for good, so there is a limit on how many topics one producer may use. */
    private static final int MAX_TOPICS = 1_000_000;

    /** How many partitions a keyless record tries for room before it waits. */
    private static final int KEYLESS_TRIES = 8;

    private static final int NOT_CHOSEN = -1;

    private final Settings settings;
    private final Surroundings surroundings;
    private final BatchPreparer preparer;
    private final ProducerMetrics metrics;
    private final Map<String, TopicQueues> topics = new ConcurrentHashMap<>();

    public RecordAccumulator(
            Settings settings, Surroundings surroundings, BatchPreparer preparer, ProducerMetrics metrics) {
        this.settings = settings;
        this.surroundings = surroundings;
        this.preparer = preparer;
        this.metrics = metrics;
    }

    /** Returns the topic of that name, making it at its first use. */
    public TopicQueues topic(String name) throws Refusal {
        TopicQueues topic = topics.get(name);
        return topic != null ? topic : addTopic(name);
    }

    public @Nullable TopicQueues existingTopic(String name) {
        return topics.get(name);
    }

    public Collection<TopicQueues> topics() {
        return topics.values();
    }

    /**
     * Accepts a record, and has no further use for its arrays.
     *
     * @param requestedPartition a partition, or {@link Routes#ANY_PARTITION}
     * @param maxWaitNanos how long to wait for memory
     */
    public void append(
            TopicQueues topic,
            int requestedPartition,
            byte @Nullable [] key,
            byte @Nullable [] value,
            byte @Nullable [] headers,
            RecordFuture future,
            long maxWaitNanos)
            throws Refusal {
        int payloadBytes = RecordWriter.payloadSize(key, value, headers);
        Routes routes = topic.routes();
        int partition = NOT_CHOSEN;
        if (routes != null) {
            partition = topic.choose(routes, requestedPartition, key, payloadBytes);
            // A queue that these routes do not know may still be filling with parked records, which come first.
            PartitionQueue queue = partition < routes.partitionCount() ? topic.existingQueue(partition) : null;
            if (queue != null && queue.appendIfRoom(future, payloadBytes, key, value, headers)) {
                return;
            }
        }
        SerializedRecord record = new SerializedRecord(requestedPartition, key, value, headers, payloadBytes, future);
        new SlowAppend(topic, record, routes, partition).run(maxWaitNanos);
    }

    /** Makes a partition, or with a negative number its whole topic, refuse records until it is resumed. */
    public void halt(TopicPartition partition) {
        try {
            topic(partition.topic()).setHalted(partition.partition(), true);
        } catch (Refusal illegalName) {
            // It refuses every record already.
        }
    }

    private TopicQueues addTopic(String name) throws Refusal {
        TopicNames.check(name);
        if (topics.size() >= MAX_TOPICS) {
            throw new Refusal(
                    Reason.INVALID_TOPIC,
                    "this producer has used its limit of " + MAX_TOPICS + " topics; replace it with a new one");
        }
        TopicQueues made = new TopicQueues(name, settings.forTopic(name), surroundings);
        TopicQueues raced = topics.putIfAbsent(name, made);
        return raced != null ? raced : made;
    }

    /** One record's way into a batch or the parking, when that takes memory. */
    private final class SlowAppend {
        private final TopicQueues topic;
        private final SerializedRecord record;
        private @Nullable Routes routes;
        private int partition;

        SlowAppend(TopicQueues topic, SerializedRecord record, @Nullable Routes routes, int partition) {
            this.topic = topic;
            this.record = record;
            this.routes = routes;
            this.partition = partition;
        }

        void run(long maxWaitNanos) throws Refusal {
            try (Purse purse = Purse.empty(surroundings.budget())) {
                checkSize();
                if (!tryPlace(purse) && !tryOtherPartitions(purse)) {
                    waitAndPlace(purse, surroundings.callbacks().isInsideCallback() ? 0 : maxWaitNanos);
                }
            } catch (Refusal refusal) {
                throw refusal.at(partition == NOT_CHOSEN ? record.requestedPartition : partition);
            }
        }

        private void checkSize() throws Refusal {
            long bytes = (long) BatchHeader.BYTES + RecordWriter.sizeOf(0, 0, record.payloadBytes);
            if (bytes > surroundings.maxRequestBytes()) {
                throw tooLarge(bytes, "max.request.size", surroundings.maxRequestBytes());
            }
            long cost = ParkedRecord.costOf(record, surroundings);
            if (cost > surroundings.budget().capacityBytes()) {
                throw tooLarge(cost, "buffer.memory", surroundings.budget().capacityBytes());
            }
        }

        private boolean tryPlace(Purse purse) throws Refusal {
            while (routes == null || partition >= routes.partitionCount()) {
                Parking.Result result = topic.parking().park(record, routes, purse);
                if (result != Parking.Result.REROUTE) {
                    return result == Parking.Result.PARKED;
                }
                routes = topic.routes();
                partition = routes == null
                        ? NOT_CHOSEN
                        : topic.choose(routes, record.requestedPartition, record.key, record.payloadBytes);
            }
            List<Batch> toCompress = new ArrayList<>(0);
            try {
                return topic.queue(routes, partition).append(record, null, purse, toCompress);
            } finally {
                preparer.compressHere(toCompress);
            }
        }

        /** A record that may go anywhere should not wait behind a stalled partition. */
        private boolean tryOtherPartitions(Purse purse) throws Refusal {
            for (int tries = 1; tries < KEYLESS_TRIES; tries++) {
                if (routes == null || !routes.isKeyless(record.requestedPartition, record.key)) {
                    return false;
                }
                partition = routes.avoid(partition);
                if (tryPlace(purse)) {
                    return true;
                }
            }
            return false;
        }

        private void waitAndPlace(Purse purse, long maxWaitNanos) throws Refusal {
            if (maxWaitNanos == 0) {
                throw bufferFull("and this call may not wait");
            }
            long startNanos = surroundings.clock().nanoTime();
            try {
                do {
                    long leftNanos = maxWaitNanos - (surroundings.clock().nanoTime() - startNanos);
                    if (leftNanos <= 0 || !purse.refill(leftNanos)) {
                        throw surroundings.outstanding().isClosed()
                                ? Refusal.closed()
                                : bufferFull("even after " + TimeUnit.NANOSECONDS.toMillis(maxWaitNanos)
                                        + " ms (max.block.ms)");
                    }
                } while (!tryPlace(purse));
            } catch (InterruptedException interrupted) {
                throw Refusal.interrupted("buffer space");
            } finally {
                long nowNanos = surroundings.clock().nanoTime();
                metrics.bufferWaited(nowNanos - startNanos, nowNanos);
            }
        }

        private Refusal bufferFull(String waited) {
            Budget budget = surroundings.budget();
            return new Refusal(
                    Reason.BUFFER_FULL,
                    "buffer.memory (" + budget.capacityBytes() + ") has no room for this partition, " + waited + "; "
                            + budget.freeBytes() + " bytes are free or kept for partitions that are making progress."
                            + " Send more slowly, raise buffer.memory, or see partitionStatus() for what is stuck");
        }

        private Refusal tooLarge(long bytes, String setting, long limit) {
            return new Refusal(
                    Reason.TOO_LARGE,
                    "it needs " + bytes + " bytes; shrink it or raise " + setting + " (" + limit + ")");
        }
    }
}
