package io.sluice.idempotence.internal.transaction;

import io.sluice.protocol.internal.message.PartitionError;
import io.sluice.protocol.internal.message.TopicData;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.List;

/** What to do after a coordinator's response, from the least severe to the most. */
public enum ResponseAction {
    DONE,
    /** The previous transaction's markers are still being written, which takes milliseconds. */
    RETRY_SOON,
    RETRY,
    FIND_RECIPIENT,
    GIVE_UP;

    public static ResponseAction of(ErrorCode error) {
        return switch (error) {
            case NONE -> DONE;
            // OPERATION_NOT_ATTEMPTED blames another partition of the request, whose own error is at least as severe.
            case CONCURRENT_TRANSACTIONS, OPERATION_NOT_ATTEMPTED -> RETRY_SOON;
            case COORDINATOR_NOT_AVAILABLE, NOT_COORDINATOR, REQUEST_TIMED_OUT, NETWORK_EXCEPTION -> FIND_RECIPIENT;
            default -> error.isRetriable() ? RETRY : GIVE_UP;
        };
    }

    /** Of the partitions' errors, the one that decides what becomes of their request. */
    static ErrorCode mostSevere(List<TopicData<PartitionError>> topics) {
        ErrorCode mostSevere = ErrorCode.NONE;
        for (TopicData<PartitionError> topic : topics) {
            for (PartitionError partition : topic.partitions()) {
                if (of(partition.errorCode()).compareTo(of(mostSevere)) > 0) {
                    mostSevere = partition.errorCode();
                }
            }
        }
        return mostSevere;
    }
}
