package io.sluice.producer;

/**
 * Hears the outcomes of a {@link RecordWriter}'s records: each is counted by {@link #onWritten} or named by {@link
 * #onFailed}, once. The calls come on the producer's callback thread, under the rules for callbacks, and in order within a
 * partition. Only a record that is refused outright is reported on the writing thread.
 *
 * @see OffsetListener
 */
public interface WriteListener {
    /** So many more records are in the log. It is called once for a batch, not for each record. */
    void onWritten(int count);

    /** The record with this number has failed. */
    void onFailed(long number, DeliveryException failure);
}
