package io.sluice.producer.internal.accumulator;

/** How the accumulator tells the Sender where to look, so that it never has to search. Any thread may call. */
public interface SenderSignals {
    /**
     * A partition's oldest batch has appeared, filled up, been compressed or is awaited. This wakes no one, and allocates
     * nothing: the record is accepted already.
     */
    void onChanged(PartitionQueue queue);

    /** Makes sure that the Sender reads its signals by then. */
    void wakeBy(long nanos);

    /** The topic has its first record that waits for metadata, or such records have just been moved into batches. */
    void onUnassignedChanged(TopicQueues topic);

    /** Something has failed in a way that leaves the producer's state in doubt. This allocates nothing. */
    void onBroken(Throwable cause);
}
