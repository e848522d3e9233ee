package io.sluice.producer.internal.completion;

/**
 * Hears what becomes of one batch's records, which it knows by their positions in the batch as first filled. A batch
 * that is split, or loses a bad record, reports in several ranges.
 *
 * <p>Ranges come in order, on the completion thread. One that ran out of memory is reported again.
 */
public interface BatchListener {
    /** Some of the records are about to be handed to a connection. Sender thread. */
    void onSending();

    /** An offset or a time of -1 means that the broker gave none. {@code to} is exclusive. */
    void onAcknowledged(int from, int to, long firstOffset, long logAppendTimeMillis);

    void onFailed(int from, int to, RecordFailure failure);
}
