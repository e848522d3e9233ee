package io.sluice.producer.simulation;

import static io.sluice.protocol.internal.wire.ErrorCode.CONCURRENT_TRANSACTIONS;
import static io.sluice.protocol.internal.wire.ErrorCode.COORDINATOR_LOAD_IN_PROGRESS;
import static io.sluice.protocol.internal.wire.ErrorCode.COORDINATOR_NOT_AVAILABLE;
import static io.sluice.protocol.internal.wire.ErrorCode.CORRUPT_MESSAGE;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_RECORD;
import static io.sluice.protocol.internal.wire.ErrorCode.INVALID_TIMESTAMP;
import static io.sluice.protocol.internal.wire.ErrorCode.MESSAGE_TOO_LARGE;
import static io.sluice.protocol.internal.wire.ErrorCode.NOT_COORDINATOR;
import static io.sluice.protocol.internal.wire.ErrorCode.NOT_ENOUGH_REPLICAS;
import static io.sluice.protocol.internal.wire.ErrorCode.UNKNOWN_SERVER_ERROR;
import static io.sluice.protocol.internal.wire.ErrorCode.UNKNOWN_TOPIC_ID;
import static io.sluice.protocol.internal.wire.ErrorCode.UNKNOWN_TOPIC_OR_PARTITION;

import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** What error codes mean, without asking the producer. Apache's client says which are retriable. */
final class BrokerErrors {
    static final List<ErrorCode> RETRIABLE = Arrays.stream(Errors.values())
            .filter(error -> error.exception() instanceof RetriableException)
            .map(error -> ErrorCode.forCode(error.code()))
            .toList();

    private static final Set<ErrorCode> RETRIABLE_AND_NEVER_APPENDED = EnumSet.of(
            CORRUPT_MESSAGE,
            UNKNOWN_TOPIC_OR_PARTITION,
            UNKNOWN_TOPIC_ID,
            NOT_ENOUGH_REPLICAS,
            CONCURRENT_TRANSACTIONS,
            COORDINATOR_LOAD_IN_PROGRESS,
            COORDINATOR_NOT_AVAILABLE,
            NOT_COORDINATOR);

    static {
        Promises.require(!RETRIABLE.contains(UNKNOWN_SERVER_ERROR), "ErrorCode lacks a retriable code", RETRIABLE);
    }

    private BrokerErrors() {}

    static boolean mayFollowAnAppend(ErrorCode error) {
        return error == UNKNOWN_SERVER_ERROR
                || (RETRIABLE.contains(error) && !RETRIABLE_AND_NEVER_APPENDED.contains(error));
    }

    /** Whether the broker objects to what the batch holds, so that the cure is to take the batch apart. */
    static boolean blamesTheContents(@Nullable ErrorCode error) {
        return error == MESSAGE_TOO_LARGE || error == INVALID_RECORD || error == INVALID_TIMESTAMP;
    }
}
