package io.sluice.producer.internal.accumulator;

import io.sluice.producer.Reason;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.completion.RecordFuture;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.metrics.ProducerMetrics;
import io.sluice.producer.internal.routing.Routes;
import io.sluice.protocol.internal.record.RecordWriter;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Turns serialized records into batches, on the callers' threads. */
public final class RecordAccumulator {
    /** A topic's sequence numbers are kept for good, so there is a limit on how many topics one producer may use. */
    private static final int MAX_TOPICS = 1_000_000;

    private final Settings settings;
    private final QueueContext context;
    private final BatchPreparer preparer;
    private final ProducerMetrics metrics;
    private final Map<String, TopicQueues> topics = new ConcurrentHashMap<>();

    public RecordAccumulator(Settings settings, QueueContext context, BatchPreparer preparer, ProducerMetrics metrics) {
        this.settings = settings;
        this.context = context;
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
        int partition = SlowAppend.NOT_CHOSEN;
        if (routes != null) {
            partition = topic.choose(routes, requestedPartition, key, payloadBytes);
            // A queue that these routes do not know may still be filling with parked records, which come first.
            PartitionQueue queue = partition < routes.partitionCount() ? topic.existingQueue(partition) : null;
            if (queue != null && queue.appendIfRoom(future, payloadBytes, key, value, headers)) {
                return;
            }
        }
        SerializedRecord record = new SerializedRecord(requestedPartition, key, value, headers, payloadBytes, future);
        new SlowAppend(preparer, metrics, topic, record, routes, partition).run(maxWaitNanos);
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
        TopicQueues made = new TopicQueues(name, settings.forTopic(name), context);
        TopicQueues raced = topics.putIfAbsent(name, made);
        return raced != null ? raced : made;
    }
}
