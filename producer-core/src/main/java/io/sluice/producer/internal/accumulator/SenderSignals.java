package io.sluice.producer.internal.accumulator;

/** How the accumulator tells the Sender where to look, so that it never has to search. Any thread may call. */
public interface SenderSignals {
    /** A partition's oldest batch has appeared, filled up, been compressed or is awaited. This wakes no one. */
    void onChanged(PartitionQueue queue);

    /** Makes sure that the Sender reads its signals by then. */
    void wakeBy(long nanos);

    /** The topic has parked records, or a thread that waits for its metadata. */
    void onMetadataWanted(TopicQueues topic);

    /** A codec has failed, so batches can no longer be trusted. */
    void onBroken(Throwable cause);
}
