package io.sluice.producer.internal.metadata;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** The topics whose metadata is kept fresh: those used within {@code metadata.max.idle.ms}. Sender thread only. */
final class ActiveTopics {
    private final long maxIdleNanos;
    private final Set<TopicMetadata> topics = new LinkedHashSet<>();

    ActiveTopics(long maxIdleNanos) {
        this.maxIdleNanos = maxIdleNanos;
    }

    Set<TopicMetadata> all() {
        return topics;
    }

    /** Returns whether the topic was not active before. */
    boolean add(TopicMetadata topic) {
        return topics.add(topic);
    }

    void touch(TopicMetadata topic, long nowNanos) {
        topic.idleFromNanos = nowNanos + maxIdleNanos;
    }

    /** Removes and returns the topics that have gone unused, if {@code tryForget} agrees. */
    List<TopicMetadata> removeIdle(long nowNanos, Predicate<TopicMetadata> tryForget) {
        List<TopicMetadata> idle = new ArrayList<>();
        for (TopicMetadata topic : topics) {
            if (nowNanos >= topic.idleFromNanos && tryForget.test(topic)) {
                idle.add(topic);
            }
        }
        idle.forEach(topics::remove);
        return idle;
    }
}
