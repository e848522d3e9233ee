package io.sluice.producer.internal.metrics;

/** Calls in which an application's thread waits for the producer. */
public enum BlockingCall {
    FLUSH,
    METADATA_WAIT,
    TXN_INIT,
    TXN_BEGIN,
    TXN_SEND_OFFSETS,
    TXN_COMMIT,
    TXN_ABORT
}
