package io.sluice.producer.internal.completion;

/** Whatever holds a record until its outcome is known, as the record's future sees it. */
public interface RecordOwner {
    /** A thread is about to wait for the record, which should therefore not linger. */
    void onAwaited();

    CallbackRunner callbacks();
}
