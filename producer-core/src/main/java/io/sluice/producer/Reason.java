package io.sluice.producer;

/** Why a record failed. Later releases may add reasons, so give a {@code switch} over them a default. */
public enum Reason {
    /** {@code delivery.timeout.ms} passed, or {@code max.block.ms} did while a partitioner waited for metadata. */
    TIMED_OUT,

    /** Every attempt that {@code retries} allows has failed. */
    RETRIES_EXHAUSTED,

    /** {@code buffer.memory} had no room: within {@code max.block.ms} for {@code send}, at once for {@code trySend}. */
    BUFFER_FULL,

    /** The record exceeds {@code max.request.size}, {@code buffer.memory} or the topic's size limit. */
    TOO_LARGE,

    /** The topic's name is not legal, or clients may not write to it. */
    INVALID_TOPIC,

    /** The topic has no such partition, or a partitioner needs metadata that {@code trySend} cannot wait for. */
    UNKNOWN_PARTITION,

    /**
     * The broker refused this record, such as for its timestamp or for a null key on a compacted topic; or, under {@code
     * sendPaced}, a serializer or partitioner threw.
     */
    INVALID_RECORD,

    /** TLS or SASL failed in a way that trying again cannot mend. */
    AUTHENTICATION_FAILED,

    /** The user may not write to the topic, the cluster or the transactional id. */
    NOT_AUTHORIZED,

    /** The broker or the topic is too old for what the producer was asked to do. */
    UNSUPPORTED,

    /** The broker answered with another error that is not worth a retry: see {@link DeliveryException#brokerError}. */
    REJECTED,

    /** An interceptor refused the record. */
    FILTERED,

    /** An interceptor threw from {@code onSend}. */
    INTERCEPTOR_FAILED,

    /** Under {@code enable.gapless.guarantee}, an earlier record failed and the partition has not been resumed. */
    PARTITION_HALTED,

    /** {@link Producer#discardUnsent} dropped the record. */
    DISCARDED,

    /** The record's transaction was aborted, or can no longer commit. */
    TRANSACTION_ABORTED,

    /** The sending thread was interrupted while it waited. Its interrupt flag is still set. */
    INTERRUPTED,

    /** The producer was closed before the record had an outcome. */
    CLOSED,

    /** The producer can send nothing more, for instance because it is fenced. Close it; the cause says why. */
    PRODUCER_FAILED
}
