package io.sluice.idempotence.internal.transaction;

import io.sluice.protocol.internal.message.PartitionError;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.List;

/** What a coordinator's answer asks of us, from the mildest to the gravest. */
public enum Reaction {
    DONE,
    /** The previous transaction's markers are still being written, which takes milliseconds. */
    RETRY_SOON,
    RETRY,
    FIND_COORDINATOR,
    GIVE_UP;

    public static Reaction to(ErrorCode error) {
        return switch (error) {
            case NONE -> DONE;
            // OPERATION_NOT_ATTEMPTED blames another partition of the request, whose own error is graver or as grave.
            case CONCURRENT_TRANSACTIONS, OPERATION_NOT_ATTEMPTED -> RETRY_SOON;
            case COORDINATOR_LOAD_IN_PROGRESS, UNKNOWN_TOPIC_OR_PARTITION, UNKNOWN_TOPIC_ID -> RETRY;
            case COORDINATOR_NOT_AVAILABLE, NOT_COORDINATOR, REQUEST_TIMED_OUT, NETWORK_EXCEPTION -> FIND_COORDINATOR;
            default -> GIVE_UP;
        };
    }

    /** Of the partitions' errors, the one that decides what becomes of their request. */
    static ErrorCode gravest(List<TopicData<PartitionError>> topics) {
        ErrorCode gravest = ErrorCode.NONE;
        for (TopicData<PartitionError> topic : topics) {
            for (PartitionError partition : topic.partitions()) {
                if (to(partition.errorCode()).compareTo(to(gravest)) > 0) {
                    gravest = partition.errorCode();
                }
            }
        }
        return gravest;
    }
}
