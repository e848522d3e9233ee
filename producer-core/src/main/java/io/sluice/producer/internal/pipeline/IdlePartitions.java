package io.sluice.producer.internal.pipeline;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.sluice.producer.PartitionInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The partitions that topics had when they went idle. A custom partitioner is shown these if a topic is used again while
 * the cluster is down. The Sender writes, and any thread reads.
 */
final class IdlePartitions {
    /** Beyond this, the topics that are least used are forgotten. Their next record then needs the cluster. */
    private static final int MAX_PARTITIONS = 100_000;

    /** What is kept of one topic. */
    static final class Former {
        final List<PartitionInfo> partitions;

        /** Whether a send has waited {@code max.block.ms} for newer partitions, and got none. */
        volatile boolean awaitedInVain;

        Former(List<PartitionInfo> partitions) {
            this.partitions = List.copyOf(partitions);
        }
    }

    /** Made when the first topic goes idle, which keeps Caffeine out of start-up. */
    private volatile @Nullable Cache<String, Former> byTopic;

    void keep(String topic, List<PartitionInfo> partitions) {
        Cache<String, Former> cache = byTopic;
        if (cache == null) {
            cache = Caffeine.newBuilder()
                    .maximumWeight(MAX_PARTITIONS)
                    .<String, Former>weigher((name, former) -> former.partitions.size())
                    .executor(Runnable::run)
                    .build();
            byTopic = cache;
        }
        cache.put(topic, new Former(partitions));
    }

    void forget(String topic) {
        Cache<String, Former> cache = byTopic;
        if (cache != null) {
            cache.invalidate(topic);
        }
    }

    @Nullable
    Former of(String topic) {
        Cache<String, Former> cache = byTopic;
        return cache == null ? null : cache.getIfPresent(topic);
    }
}
