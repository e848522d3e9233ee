package io.sluice.producer;

import java.io.Closeable;
import org.jspecify.annotations.Nullable;

/** Chooses the partition of each record that names none. Several threads may call it at once. */
public interface Partitioner extends Configurable, Closeable {
    /** Returns a partition of {@code topic}, which {@code cluster} is sure to know. Runs on the sending thread. */
    int partition(
            String topic,
            @Nullable Object key,
            byte @Nullable [] keyBytes,
            @Nullable Object value,
            byte @Nullable [] valueBytes,
            Cluster cluster);

    @Override
    default void close() {}
}
