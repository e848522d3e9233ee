package io.sluice.producer.internal.routing;

/** How a topic's partitions are doing. The answers steer keyless records only, so they may be a moment old. */
public interface PartitionLoad {
    int queuedBatches(int partition);

    boolean openBatchHasRoom(int partition, int recordBytes);

    /** Whether a batch has waited there for longer than {@code partitioner.availability.timeout.ms}. */
    boolean isUnavailable(int partition);

    /** How many uncompressed bytes fill a batch. */
    int batchCapacityBytes();
}
