package io.sluice.producer.internal.metadata;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sluice.producer.internal.network.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The topics whose metadata is kept fresh: those used within {@code metadata.max.idle.ms}. Sender thread only. */
final class ActiveTopics {
    private final Clock clock;
    private final long maxIdleNanos;
    private final Set<TopicMetadata> topics = new LinkedHashSet<>();
    private @Nullable Cache<String, TopicMetadata> recentlyUsed;

    ActiveTopics(Clock clock, long maxIdleNanos) {
        this.clock = clock;
        this.maxIdleNanos = maxIdleNanos;
    }

    Set<TopicMetadata> all() {
        return topics;
    }

    /** Returns whether the topic was not active before. */
    boolean add(TopicMetadata topic) {
        return topics.add(topic);
    }

    void touch(TopicMetadata topic) {
        Cache<String, TopicMetadata> cache = recentlyUsed();
        if (cache.getIfPresent(topic.name()) == null) {
            cache.put(topic.name(), topic);
        }
    }

    /** Removes and returns the topics that have gone unused, if {@code tryForget} agrees. */
    List<TopicMetadata> removeIdle(Predicate<TopicMetadata> tryForget) {
        List<TopicMetadata> idle = new ArrayList<>();
        recentlyUsed().cleanUp();
        for (TopicMetadata topic : topics) {
            if (recentlyUsed().policy().getIfPresentQuietly(topic.name()) == null && tryForget.test(topic)) {
                idle.add(topic);
            }
        }
        idle.forEach(topics::remove);
        return idle;
    }

    /** Built at first use, which keeps loading Caffeine out of the way of the first record. */
    private Cache<String, TopicMetadata> recentlyUsed() {
        if (recentlyUsed == null) {
            recentlyUsed = Caffeine.newBuilder()
                    .ticker(clock::nanoTime)
                    .executor(Runnable::run)
                    .expireAfterAccess(Duration.ofNanos(maxIdleNanos))
                    .build();
        }
        return recentlyUsed;
    }
}
