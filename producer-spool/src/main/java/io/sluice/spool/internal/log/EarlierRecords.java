package io.sluice.spool.internal.log;

import io.sluice.spool.internal.disk.Siblings;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/**
 * Keeps order between the logs of one directory. A producer does not always get the log that its predecessor had, so its
 * records could overtake the predecessor's. To prevent that, a topic's records stay unassigned while another log holds
 * records of that topic that were stored before their producer began. The oldest record never waits, so the logs cannot
 * block each other.
 */
final class EarlierRecords {
    private final Siblings siblings;
    private final SpoolIndex index;
    private final long beginMillis;
    private boolean hasAny;

    EarlierRecords(Siblings siblings, Recovery recovered, String clusterId) throws IOException {
        this.siblings = siblings;
        this.index = recovered.index;
        long oldestMillis = index.queues().stream()
                .filter(queue -> !queue.isEmpty())
                .mapToLong(QueueIndex::oldestMillis)
                .min()
                .orElse(Long.MAX_VALUE);
        beginMillis = siblings.begin(oldestMillis, recovered.newestMillis);
        publishNow(clusterId);
    }

    /** The time to store with new records. */
    long stamp(long nowMillis) {
        long storedMillis = Math.max(nowMillis, beginMillis);
        siblings.publishNewest(storedMillis);
        return storedMillis;
    }

    /** Whether this log held any when it last told the others. */
    boolean hasAny() {
        return hasAny;
    }

    void publish(String clusterId) {
        if (hasAny) publishNow(clusterId);
    }

    /** Publishing visits every queue, so between ticks it is done only if another log may be waiting. */
    void publishIfAwaited(String clusterId) {
        if (siblings.openLogs() > 1) publish(clusterId);
    }

    /** Whether a topic's new records must go to its unassigned queue. */
    boolean holdBack(String clusterId, String topic) {
        return siblings.waitsFromMillis(clusterId, topic) != Long.MAX_VALUE;
    }

    /** A topic's unassigned records may be placed if they were stored before this time. */
    long placesBeforeMillis(String clusterId, String topic) {
        return siblings.isChanging() ? Long.MIN_VALUE : siblings.waitsFromMillis(clusterId, topic);
    }

    private void publishNow(String clusterId) {
        Map<String, Long> oldestMillisByTopic = new HashMap<>();
        for (QueueIndex queue : index.queues()) {
            if (!queue.isEmpty() && queue.oldestMillis() < beginMillis) {
                oldestMillisByTopic.merge(queue.key.topic(), queue.oldestMillis(), Math::min);
            }
        }
        hasAny = !oldestMillisByTopic.isEmpty();
        siblings.publishEarlierRecords(clusterId, oldestMillisByTopic);
    }
}
