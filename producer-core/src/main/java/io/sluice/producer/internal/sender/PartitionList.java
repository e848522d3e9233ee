package io.sluice.producer.internal.sender;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Partitions that wait for the same thing, in the order in which they came. Each is in one list at most. */
final class PartitionList {
    // For those that linger: how long each does, and a time no later than when the first of them stops.
    long lingerNanos;
    long lingerEndNanos = PartitionState.NEVER;

    /** For those that are ready: how many do not wait for the pacer. */
    int unpaced;

    private @Nullable PartitionState<?> first;
    private @Nullable PartitionState<?> last;

    boolean isEmpty() {
        return first == null;
    }

    PartitionState<?> first() {
        return Objects.requireNonNull(first);
    }

    /** A copy, since visiting a partition may move it. */
    List<PartitionState<?>> toList() {
        List<PartitionState<?>> partitions = new ArrayList<>();
        for (PartitionState<?> partition = first; partition != null; partition = partition.nextWaiting) {
            partitions.add(partition);
        }
        return partitions;
    }

    void add(PartitionState<?> partition) {
        connect(last, partition);
        connect(partition, null);
    }

    void remove(PartitionState<?> partition) {
        connect(partition.previousWaiting, partition.nextWaiting);
        partition.previousWaiting = null;
        partition.nextWaiting = null;
        if (first == null) {
            lingerEndNanos = PartitionState.NEVER;
        }
    }

    private void connect(@Nullable PartitionState<?> earlier, @Nullable PartitionState<?> later) {
        if (earlier == null) {
            first = later;
        } else {
            earlier.nextWaiting = later;
        }
        if (later == null) {
            last = earlier;
        } else {
            later.previousWaiting = earlier;
        }
    }
}
