package io.sluice.producer.internal.routing;

import io.sluice.producer.Node;
import io.sluice.producer.PartitionInfo;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Chooses partitions for one topic, from one snapshot of its metadata. New metadata brings new routes. */
public final class Routes {
    /** Stands for a partition that the application left to the producer. */
    public static final int ANY_PARTITION = -1;

    private final List<PartitionInfo> partitions;
    private final int partitionCount;
    private final int openCount;
    private final int keyedCount;
    private final boolean ignoreKeys;
    private final StickyPartitioner sticky;

    /**
     * Makes routes over all of a topic's partitions.
     *
     * @param openCount how many of them may be chosen; the rest are new and held back
     * @param keyPartitions the {@code key.partitions} setting, or 0
     */
    public Routes(
            List<PartitionInfo> partitions,
            int openCount,
            int keyPartitions,
            RoutingRules rules,
            PartitionLoad load,
            RandomGenerator random) {
        this.partitions = partitions;
        this.partitionCount = partitions.size();
        this.openCount = openCount;
        this.keyedCount = keyPartitions > 0 ? keyPartitions : openCount;
        this.ignoreKeys = rules.ignoreKeys();
        this.sticky = new StickyPartitioner(candidates(openPartitions(), rules.rack()), rules, load, random);
    }

    public List<PartitionInfo> partitions() {
        return partitions;
    }

    public int partitionCount() {
        return partitionCount;
    }

    public int openCount() {
        return openCount;
    }

    public List<PartitionInfo> openPartitions() {
        return partitions.subList(0, openCount);
    }

    /** Whether the producer is free to put such a record anywhere. */
    public boolean isKeyless(int requested, byte @Nullable [] key) {
        return requested == ANY_PARTITION && (key == null || ignoreKeys);
    }

    /** Returns the partition for a record. One that was requested, or pinned by a setting, may not exist. */
    public int choose(int requested, byte @Nullable [] key, int keyFrom, int keyLength, int payloadBytes) {
        if (requested != ANY_PARTITION) {
            return requested;
        }
        if (key == null || ignoreKeys) {
            return sticky.partitionFor(payloadBytes);
        }
        return Murmur2.partition(Murmur2.hash(key, keyFrom, keyLength), keyedCount);
    }

    /** Moves keyless records off a partition that has no room for them, and returns where they go now. */
    public int avoid(int partition) {
        return sticky.leave(partition);
    }

    /** The partitions whose leader is in our rack; else those with any leader; else all. */
    private static int[] candidates(List<PartitionInfo> open, @Nullable String rack) {
        int[] found = new int[open.size()];
        int count = 0;
        int bestRank = 0;
        for (PartitionInfo partition : open) {
            Node leader = partition.leader();
            int rank = leader == null ? 0 : rack != null && rack.equals(leader.rack()) ? 2 : 1;
            if (rank > bestRank) {
                bestRank = rank;
                count = 0;
            }
            if (rank == bestRank) {
                found[count++] = partition.partition();
            }
        }
        return Arrays.copyOf(found, count);
    }
}
