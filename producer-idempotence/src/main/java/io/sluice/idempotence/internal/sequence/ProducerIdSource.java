package io.sluice.idempotence.internal.sequence;

import org.jspecify.annotations.Nullable;

/** Where partitions get the producer id that the cluster issued. */
public interface ProducerIdSource {
    /** The id to number new batches under, or null while there is none. */
    @Nullable
    ProducerId current();

    /** Says that a partition has used the last epoch of this id, and needs another id. */
    default void retire(long id) {}
}
