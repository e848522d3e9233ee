package io.sluice.producer.internal.spool;

import io.sluice.producer.internal.connection.BrokerConnection;
import io.sluice.producer.internal.memory.Account;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.sender.SpoolIntake;
import io.sluice.spool.internal.format.PartitionKey;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decides which partitions are kept out of the spool's last quarter, so that a misspelt topic or a dead broker cannot fill
 * the spool for all. While the whole cluster is away nobody could use that quarter better, so it is then closed only to
 * topics that the cluster has refused.
 */
final class StalledPartitions {
    private final Map<Account, PartitionKey> stalled = new LinkedHashMap<>();
    private final Function<String, @Nullable SpooledTopic> topics;
    private final SpoolContext spool;

    StalledPartitions(Function<String, @Nullable SpooledTopic> topics, SpoolContext spool) {
        this.topics = topics;
        this.spool = spool;
    }

    /** Looks at the partitions that have just stored a batch and, once a tick, at those that were stalled. */
    void onWorkDone(DiskWork work) {
        boolean isClusterAway =
                spool.brokers().lastFailure() != null && !spool.brokers().anyIsConnected();
        for (SpoolIntake.Storing stored : work.arrivals) {
            PartitionKey key =
                    new PartitionKey(stored.arrival().topic(), stored.arrival().partition());
            if (isStalled(key, isClusterAway) && stalled.put(stored.account(), key) == null) {
                spool.memory().setStalled(stored.account(), true);
            }
        }
        if (work.ticks) {
            stalled.entrySet().removeIf(entry -> {
                boolean hasRecovered = !isStalled(entry.getValue(), isClusterAway);
                if (hasRecovered) spool.memory().setStalled(entry.getKey(), false);
                return hasRecovered;
            });
        }
        spool.memory().setClusterAway(isClusterAway);
    }

    private boolean isStalled(PartitionKey key, boolean isClusterAway) {
        SpooledTopic topic = topics.apply(key.topic());
        if (topic == null) return false;
        if (topic.metadata.lastError() != null) return !topic.isIdle();
        SpooledPartition partition = topic.partitions.get(key.partition());
        if (isClusterAway || partition == null || partition.isIdle()) return false;
        return partition.hasError() || !answers(spool.brokers().broker(topic.metadata.leaderId(key.partition())));
    }

    private static boolean answers(@Nullable Broker leader) {
        return leader != null
                && (leader.connection().state() == BrokerConnection.State.READY
                        || leader.connection().lastFailure() == null);
    }
}
