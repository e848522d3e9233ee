package io.sluice.producer.internal.accumulator;

import io.sluice.producer.Reason;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.completion.RecordNumber;
import io.sluice.producer.internal.completion.RecordPromise;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.config.TopicSettings;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.producer.internal.routing.Routes;
import io.sluice.protocol.internal.record.RecordEncoder;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Turns serialized records into batches, on the callers' threads. Nearly every record takes the fast path: it chooses a
 * partition and is copied into that partition's open batch. The few that need memory or metadata take the {@link SlowPath}.
 */
public final class RecordAccumulator {
    /** In place of a time to wait for memory: do not wait, and return false if the buffer is full, without failing the record. */
    public static final long REPORT_IF_FULL = -1;

    /** An idle topic's sequence numbers are kept for good, so there is a limit on the topics that one producer may use. */
    private static final int MAX_TOPICS = 1_000_000;

    private final Settings settings;
    private final QueueContext context;
    private final BatchPreparer preparer;
    private final Executor helperThread;
    private final ProducerMetrics metrics;
    private final Map<String, TopicQueues> topics = new ConcurrentHashMap<>();
    private volatile int idleTopics;
    private volatile @Nullable Consumer<TopicQueues> retirementListener;

    public RecordAccumulator(
            Settings settings,
            QueueContext context,
            BatchPreparer preparer,
            Executor helperThread,
            ProducerMetrics metrics) {
        this.settings = settings;
        this.context = context;
        this.preparer = preparer;
        this.helperThread = helperThread;
        this.metrics = metrics;
    }

    /**
     * Accepts a record from {@code send}, and has no further use for its arrays. If this throws, it was not accepted.
     *
     * @param requestedPartition a partition, or {@link Routes#ANY_PARTITION}
     * @param maxWaitNanos how long to wait for memory, or {@link #REPORT_IF_FULL}
     */
    public boolean append(
            TopicQueues topic,
            int requestedPartition,
            byte @Nullable [] key,
            byte @Nullable [] value,
            byte @Nullable [] headers,
            RecordPromise promise,
            long maxWaitNanos)
            throws Refusal {
        int payloadBytes = RecordEncoder.payloadSize(key, value, headers);
        Routes routes = topic.routesInUse();
        int partition = SlowPath.NOT_CHOSEN;
        if (routes != null) {
            partition = routes.choose(requestedPartition, key, 0, RecordEncoder.lengthOf(key), payloadBytes);
            PartitionQueue queue = topic.existingQueue(routes, partition);
            if (queue != null && queue.appendIfRoom(promise, payloadBytes, key, value, headers)) {
                return true;
            }
        } else if (topic.unassigned().appendIfRoom(requestedPartition, promise, payloadBytes, key, value, headers)) {
            return true;
        }
        SerializedRecord record = serialized(requestedPartition, key, value, headers, promise);

        return InliningBarrier.appendSlowly(new SlowPath(this, topic, record, routes, partition), maxWaitNanos);
    }

    /** The same for a writer's record, whose recipient is {@code number}. */
    public boolean append(TopicQueues topic, SerializedRecord record, RecordNumber number, long maxWaitNanos)
            throws Refusal {
        record.measure();
        Routes routes = topic.routesInUse();
        int partition = SlowPath.NOT_CHOSEN;
        if (routes != null) {
            partition = record.choosePartition(routes);
            PartitionQueue queue = topic.existingQueue(routes, partition);
            if (queue != null && queue.appendIfRoom(record, number)) {
                return true;
            }
        } else if (topic.unassigned().appendIfRoom(record, number)) {
            return true;
        }
        return InliningBarrier.appendSlowly(new SlowPath(this, topic, record, routes, partition), maxWaitNanos);
    }

    /**
     * Accepts a record from {@code sendPaced}, borrowing the memory that it lacks.
     *
     * @param late chooses the partition once the topic has routes; null if there is nothing to ask
     * @return null if memory sufficed; else an internal future that completes once the borrowed bytes fit the budget
     */
    public @Nullable CompletableFuture<Void> appendOnCredit(
            TopicQueues topic,
            int requestedPartition,
            byte @Nullable [] key,
            byte @Nullable [] value,
            byte @Nullable [] headers,
            RecordPromise promise,
            @Nullable LatePartitioner late)
            throws Refusal {
        if (late == null && append(topic, requestedPartition, key, value, headers, promise, REPORT_IF_FULL)) {
            return null;
        }
        SerializedRecord record = serialized(requestedPartition, key, value, headers, promise);
        record.latePartitioner = late;
        Routes routes = late == null ? topic.routesInUse() : null;
        int partition = routes == null ? SlowPath.NOT_CHOSEN : record.choosePartition(routes);
        return new SlowPath(this, topic, record, routes, partition).appendOnCredit();
    }

    /** Returns the topic of that name, making it at its first use and again after it has been idle. */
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

    /** Makes a partition, or with a negative number its whole topic, refuse records until it is resumed. */
    void halt(TopicPartition partition) {
        try {
            while (!topic(partition.topic()).setHalted(partition.partition(), true)) {
                Thread.onSpinWait(); // a retired topic is about to leave the map
            }
        } catch (Refusal illegalName) {
            // It refuses every record already.
        }
    }

    /** Takes a topic's new routes, and moves the records that waited for them into batches. Sender thread only. */
    public void onRoutes(TopicQueues topic, Routes routes) {
        topic.learn(routes);
        topic.unassigned().assigner().apply(routes, helperThread, preparer);
    }

    /** For a spool: batches a topic's records as they come, until it has routes. Sender thread only. */
    public void acceptWithoutRoutes(TopicQueues topic) {
        topic.unassigned().assigner().stopWaiting(helperThread, preparer);
    }

    /** Drops an idle topic, unless it holds records or is halted. Sender thread only. */
    public boolean tryRetire(TopicQueues topic) {
        if (!topic.unassigned().retireTopicIfEmpty()) {
            return false;
        }
        Consumer<TopicQueues> listener = retirementListener;
        if (listener != null) {
            listener.accept(topic);
        }
        return topics.remove(topic.name(), topic);
    }

    /** The listener hears of each idle topic just before it is dropped, on the Sender thread. */
    public void onRetiring(Consumer<TopicQueues> listener) {
        retirementListener = listener;
    }

    /** Notes how many retired topics the Sender keeps sequence numbers for. */
    public void countIdleTopics(int count) {
        idleTopics = count;
    }

    BatchPreparer preparer() {
        return preparer;
    }

    ProducerMetrics metrics() {
        return metrics;
    }

    private static SerializedRecord serialized(
            int partition,
            byte @Nullable [] key,
            byte @Nullable [] value,
            byte @Nullable [] headers,
            RecordPromise promise) {
        SerializedRecord record = new SerializedRecord(promise);
        record.setPartition(partition);
        record.setTimestamp(promise.timestampMillis());
        record.setKey(key, 0, RecordEncoder.lengthOf(key));
        record.setValue(value, 0, RecordEncoder.lengthOf(value));
        if (headers != null) {
            record.setHeaders(headers, 0, headers.length);
        }
        record.measure();
        return record;
    }

    private TopicQueues addTopic(String name) throws Refusal {
        TopicNames.check(name);
        if (topics.size() + idleTopics >= MAX_TOPICS) {
            throw new Refusal(
                    Reason.INVALID_TOPIC,
                    "this producer has used its limit of " + MAX_TOPICS + " topics; replace it with a new one");
        }
        TopicSettings ofTopic = settings.forTopic(name);
        TopicQueues made = new TopicQueues(name, ofTopic, settings.batchSizeIsSet(ofTopic), context);
        TopicQueues raced = topics.putIfAbsent(name, made);
        return raced != null ? raced : made;
    }
}
