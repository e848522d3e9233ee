package io.sluice.producer.internal.pipeline;

/** What a call on the {@link SendPath} does when its record lacks buffer space or metadata. */
public enum Wait {
    /**
     * Apache's {@code send}. It waits until the topic and the requested partition exist, and then for buffer space, up
     * to {@code max.block.ms} in all. Kafka Connect relies on this to stop a task at a missing topic, and Spring to
     * throw from {@code KafkaTemplate.send}.
     */
    FOR_PARTITION_AND_MEMORY,

    /**
     * The same where Apache's client drops its metadata once it has lost every broker (KIP-899, the default from 4.0). Its
     * {@code send} then waits for the cluster and fails, so Spring does not commit the offset of a record that it forwards.
     */
    FOR_CLUSTER_PARTITION_AND_MEMORY,

    /** The SDK's {@code send}. It waits for buffer space, and for metadata only if a custom partitioner needs it. */
    FOR_MEMORY,

    /** {@code trySend}. It fails the record where {@code send} would wait. */
    NEVER_BUT_FAIL,

    /** A writer's {@code tryWrite}. It hands the record back with no outcome, so that it can be tried again. */
    NEVER_BUT_HAND_BACK,

    /** {@code sendPaced}. It borrows the memory that is lacking, and puts a partitioner off until metadata comes. */
    NEVER_BUT_BORROW;

    boolean waitsForPartition() {
        return this == FOR_PARTITION_AND_MEMORY || this == FOR_CLUSTER_PARTITION_AND_MEMORY;
    }
}
