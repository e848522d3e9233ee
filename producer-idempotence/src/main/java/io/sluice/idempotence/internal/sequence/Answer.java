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
        PASSING,
        WRONG_LEADER,
        TOO_LARGE,
        BAD_RECORD,
        BAD_SEQUENCE,
        FINAL,
        FATAL
    }

    Kind kind() {
        return switch (error) {
            case NONE, DUPLICATE_SEQUENCE_NUMBER -> Kind.WRITTEN;
            case REQUEST_TIMED_OUT,
                    NOT_ENOUGH_REPLICAS,
                    NOT_ENOUGH_REPLICAS_AFTER_APPEND,
                    CONCURRENT_TRANSACTIONS,
                    COORDINATOR_LOAD_IN_PROGRESS,
                    COORDINATOR_NOT_AVAILABLE,
                    NOT_COORDINATOR -> Kind.PASSING;
            case UNKNOWN_TOPIC_OR_PARTITION,
                    UNKNOWN_TOPIC_ID,
                    LEADER_NOT_AVAILABLE,
                    NOT_LEADER_OR_FOLLOWER,
                    REPLICA_NOT_AVAILABLE,
                    FENCED_LEADER_EPOCH,
                    UNKNOWN_LEADER_EPOCH,
                    NETWORK_EXCEPTION,
                    KAFKA_STORAGE_ERROR -> Kind.WRONG_LEADER;
            case MESSAGE_TOO_LARGE -> Kind.TOO_LARGE;
            case INVALID_RECORD, INVALID_TIMESTAMP -> Kind.BAD_RECORD;
            case CORRUPT_MESSAGE -> produceVersion < FIRST_VERSION_WITH_INVALID_RECORD ? Kind.BAD_RECORD : Kind.PASSING;
            // A log start of -1 means that the leader moved before it could look.
            case UNKNOWN_PRODUCER_ID -> logStartOffset < 0 ? Kind.PASSING : Kind.BAD_SEQUENCE;
            case OUT_OF_ORDER_SEQUENCE_NUMBER, INVALID_PRODUCER_EPOCH -> Kind.BAD_SEQUENCE;
            case CLUSTER_AUTHORIZATION_FAILED,
                    TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
                    UNSUPPORTED_VERSION,
                    INVALID_PRODUCER_ID_MAPPING,
                    PRODUCER_FENCED -> Kind.FATAL;
            default -> Kind.FINAL;
        };
    }

    /** Whether this error proves that the attempt wrote nothing. One that we do not know proves nothing. */
    boolean provesNothingWritten() {
        return switch (kind()) {
            case TOO_LARGE, BAD_RECORD, BAD_SEQUENCE, FATAL -> true;
            case WRITTEN -> false;
            case PASSING -> error != ErrorCode.REQUEST_TIMED_OUT && error != ErrorCode.NOT_ENOUGH_REPLICAS_AFTER_APPEND;
            case WRONG_LEADER ->
                error == ErrorCode.UNKNOWN_TOPIC_OR_PARTITION
                        || error == ErrorCode.UNKNOWN_TOPIC_ID
                        || error == ErrorCode.LEADER_NOT_AVAILABLE;
            case FINAL -> isRefusedBeforeAppend();
        };
    }

    private boolean isRefusedBeforeAppend() {
        return switch (error) {
            case INVALID_TOPIC_EXCEPTION,
                    RECORD_LIST_TOO_LARGE,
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
