package io.sluice.producer.internal.completion;

/** Whatever holds a record until its outcome is known: usually a batch. */
public interface Holder {
    /**
     * Hears that the calling thread is about to wait for the record.
     *
     * @throws IllegalStateException if that thread is in a callback, where the wait could never end
     */
    void beforeWaiting();

    Callbacks callbacks();
}
