package io.sluice.producer.internal.metrics;

/** Calls in which an application's thread waits for the producer. */
public enum BlockingCall {
    FLUSH(Quantity.FLUSH_NANOS),
    METADATA_WAIT(Quantity.METADATA_WAIT_NANOS),
    TXN_INIT(Quantity.TXN_INIT_NANOS),
    TXN_BEGIN(Quantity.TXN_BEGIN_NANOS),
    TXN_SEND_OFFSETS(Quantity.TXN_SEND_OFFSETS_NANOS),
    TXN_COMMIT(Quantity.TXN_COMMIT_NANOS),
    TXN_ABORT(Quantity.TXN_ABORT_NANOS);

    final Quantity quantity;

    BlockingCall(Quantity quantity) {
        this.quantity = quantity;
    }
}
