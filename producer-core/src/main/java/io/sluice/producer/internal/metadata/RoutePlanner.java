package io.sluice.producer.internal.metadata;

import io.sluice.producer.internal.accumulator.TopicQueues;
import io.sluice.producer.internal.config.RoutingSettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.routing.Routes;
import io.sluice.producer.internal.routing.RoutingRules;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns what is known of a topic into routes, and deals with topics that grow. Sender thread only. */
final class RoutePlanner {
    private static final Logger LOG = LoggerFactory.getLogger(RoutePlanner.class);

    /** Only the first {@code openCount} partitions may be chosen until then. */
    private record Hold(int openCount, long untilNanos) {}

    private final Settings settings;
    private final RoutingRules rules;
    private final long newPartitionDelayNanos;
    private final RandomGenerator random;
    private final Map<TopicMetadata, Hold> holds = new LinkedHashMap<>();

    RoutePlanner(Settings settings, RandomGenerator random) {
        this.settings = settings;
        this.random = random;
        this.newPartitionDelayNanos = settings.nanos(RoutingSettings.NEW_PARTITION_DELAY_MS);
        this.rules = new RoutingRules(
                settings.get(RoutingSettings.PARTITIONER_IGNORE_KEYS),
                settings.get(RoutingSettings.PARTITIONER_ADAPTIVE_PARTITIONING_ENABLE),
                settings.get(RoutingSettings.PARTITIONER_RACK_AWARE)
                        ? settings.orNull(RoutingSettings.CLIENT_RACK)
                        : null,
                false);
    }

    /** Returns the routes that should be in force: the present ones, if nothing that they depend on has changed. */
    Routes routesFor(TopicMetadata topic) {
        TopicQueues queues = topic.queues();
        Hold hold = holds.get(topic);
        int openCount = hold == null ? topic.partitionCount() : Math.min(hold.openCount(), topic.partitionCount());
        Routes present = queues.routes();
        if (present != null && present.partitions().equals(topic.partitions()) && present.openCount() == openCount) {
            return present;
        }
        return new Routes(
                topic.partitions(),
                openCount,
                queues.settings().keyPartitions(),
                rules.forBatchSize(settings.batchSizeIsSet(queues.settings())),
                queues,
                new SplittableRandom(random.nextLong()));
    }

    /** Adding partitions moves keys, and a consumer that starts at the latest offset misses what comes before it. */
    void onGrown(TopicMetadata topic, int formerCount, long nowNanos) {
        if (newPartitionDelayNanos > 0) {
            Hold earlier = holds.remove(topic);
            holds.put(
                    topic,
                    new Hold(earlier == null ? formerCount : earlier.openCount(), nowNanos + newPartitionDelayNanos));
        }
        if (topic.queues().getsKeyedRecords() && !rules.ignoreKeys()) {
            int pinned = topic.queues().settings().keyPartitions();
            LOG.warn(
                    "Topic {} has grown from {} to {} partitions. {}",
                    topic.name(),
                    formerCount,
                    topic.partitionCount(),
                    pinned > 0
                            ? "Keys stay where they were, because key.partitions is " + pinned
                            : "Keys move to other partitions, so a key's new records can be read before its old ones;"
                                    + " set key.partitions=" + formerCount + " to keep keys where they were");
        }
    }

    void forget(TopicMetadata topic) {
        holds.remove(topic);
    }

    long nextDeadlineNanos() {
        return holds.isEmpty()
                ? Long.MAX_VALUE
                : holds.values().iterator().next().untilNanos();
    }

    /** Returns the topics whose new partitions have been held back long enough. */
    List<TopicMetadata> releaseHolds(long nowNanos) {
        List<TopicMetadata> released = new ArrayList<>(0);
        while (nextDeadlineNanos() <= nowNanos) {
            TopicMetadata topic = holds.keySet().iterator().next();
            holds.remove(topic);
            released.add(topic);
        }
        return released;
    }
}
