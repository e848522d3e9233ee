package io.sluice.kafka;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import java.util.List;
import org.apache.kafka.common.PartitionInfo;
import org.jspecify.annotations.Nullable;

/**
 * Translates each topic's partitions once per change of metadata, because Streams asks for them for every record. The
 * core hands out one list until metadata changes, so a translation is found by that list's identity and goes with it.
 */
final class PartitionLists {
    private record Translation(List<io.sluice.producer.PartitionInfo> ours, List<PartitionInfo> apaches) {}

    /** A program that asks about one topic is served from here, and does not load Caffeine as it starts. */
    private volatile @Nullable Translation first;

    private volatile @Nullable LoadingCache<List<io.sluice.producer.PartitionInfo>, List<PartitionInfo>> others;

    @SuppressWarnings("ReferenceEquality")
    List<PartitionInfo> translate(List<io.sluice.producer.PartitionInfo> ours) {
        Translation known = first;
        if (known != null && known.ours == ours) return known.apaches;
        if (known == null || known.ours.get(0).topic().equals(ours.get(0).topic())) {
            known = new Translation(ours, ApacheValues.of(ours));
            first = known;
            return known.apaches;
        }
        var cache = others;
        if (cache == null) {
            cache = Caffeine.newBuilder().weakKeys().executor(Runnable::run).build(ApacheValues::of);
            others = cache; // if two threads make one, the loser's few entries are translated again
        }
        return cache.get(ours);
    }
}
