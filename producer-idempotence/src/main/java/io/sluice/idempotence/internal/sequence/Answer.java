package io.sluice.idempotence.internal.sequence;

import io.sluice.protocol.internal.wire.ErrorCode;

/**
 * What a broker said of one batch.
 *
 * @param namedRecords how many of the batch's records it named as bad
 */
public record Answer(ErrorCode error, short produceVersion, long baseOffset, long logStartOffset, int namedRecords) {
    private static final short FIRST_VERSION_WITH_INVALID_RECORD = 8;

    /** The kinds of answer that call for different reactions. */
    enum Kind {
        WRITTEN,
        /** The broker has passed these sequence numbers, and does not say with which batch. */
        DUPLICATE,
        RETRIABLE,
        WRONG_LEADER,
        TOO_LARGE,
        BAD_RECORD,
        /** Damage on the way, or a bad record: old brokers have one code for both. */
        CORRUPT_OR_BAD_RECORD,
        BAD_SEQUENCE,
        FAILS_BATCH,
        FAILS_PRODUCER
    }

    Kind kind() {
        return switch (error) {
            case NONE -> Kind.WRITTEN;
            case DUPLICATE_SEQUENCE_NUMBER -> Kind.DUPLICATE;
            case REQUEST_TIMED_OUT,
                    NOT_ENOUGH_REPLICAS,
                    NOT_ENOUGH_REPLICAS_AFTER_APPEND,
                    CONCURRENT_TRANSACTIONS,
                    COORDINATOR_LOAD_IN_PROGRESS,
                    COORDINATOR_NOT_AVAILABLE,
                    NOT_COORDINATOR -> Kind.RETRIABLE;
            case MESSAGE_TOO_LARGE, RECORD_LIST_TOO_LARGE -> Kind.TOO_LARGE;
            case INVALID_RECORD, INVALID_TIMESTAMP -> Kind.BAD_RECORD;
            case CORRUPT_MESSAGE ->
                produceVersion < FIRST_VERSION_WITH_INVALID_RECORD ? Kind.CORRUPT_OR_BAD_RECORD : Kind.RETRIABLE;
            // A log start of -1 means that the leader moved before it could look.
            case UNKNOWN_PRODUCER_ID -> logStartOffset < 0 ? Kind.RETRIABLE : Kind.BAD_SEQUENCE;
            case OUT_OF_ORDER_SEQUENCE_NUMBER, INVALID_PRODUCER_EPOCH -> Kind.BAD_SEQUENCE;
            case CLUSTER_AUTHORIZATION_FAILED,
                    TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
                    UNSUPPORTED_VERSION,
                    INVALID_PRODUCER_ID_MAPPING,
                    PRODUCER_FENCED -> Kind.FAILS_PRODUCER;
            // Nearly all the other retriable codes are about leaders, and fresh metadata does no harm to the rest.
            default -> error.isRetriable() ? Kind.WRONG_LEADER : Kind.FAILS_BATCH;
        };
    }

    /** Whether the attempt may have reached the log in spite of this error. It may, unless we know better. */
    boolean leavesDoubt() {
        return switch (kind()) {
            case WRITTEN, DUPLICATE, TOO_LARGE, BAD_RECORD, CORRUPT_OR_BAD_RECORD, BAD_SEQUENCE, FAILS_PRODUCER ->
                false;
            case RETRIABLE ->
                error == ErrorCode.REQUEST_TIMED_OUT || error == ErrorCode.NOT_ENOUGH_REPLICAS_AFTER_APPEND;
            case WRONG_LEADER, FAILS_BATCH -> !isRefusedBeforeAppend();
        };
    }

    private boolean isRefusedBeforeAppend() {
        return switch (error) {
            case UNKNOWN_TOPIC_OR_PARTITION,
                    UNKNOWN_TOPIC_ID,
                    INVALID_TOPIC_EXCEPTION,
                    INVALID_REQUIRED_ACKS,
                    TOPIC_AUTHORIZATION_FAILED,
                    UNSUPPORTED_FOR_MESSAGE_FORMAT,
                    UNSUPPORTED_COMPRESSION_TYPE,
                    INVALID_TXN_STATE,
                    TRANSACTION_ABORTABLE -> true;
            default -> false;
        };
    }
}
