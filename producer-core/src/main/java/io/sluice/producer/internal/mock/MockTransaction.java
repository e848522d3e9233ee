package io.sluice.producer.internal.mock;

import io.sluice.idempotence.internal.transaction.TransactionCall;
import io.sluice.idempotence.internal.transaction.TransactionState;
import io.sluice.producer.AbortableTransactionException;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.FatalTransactionException;
import io.sluice.producer.OffsetAndMetadata;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.TransactionException;
import io.sluice.producer.TransactionTimeoutException;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The real producer's transaction states, with a coordinator that answers at once. Guarded by the mock's lock. */
public final class MockTransaction {
    private final Map<String, Map<TopicPartition, OffsetAndMetadata>> sentOffsets = new HashMap<>();
    private final Map<String, Map<TopicPartition, OffsetAndMetadata>> committedOffsets = new HashMap<>();
    private final Queue<TransactionException> commitFailures = new ArrayDeque<>();
    private TransactionState state = TransactionState.UNINITIALIZED;
    private @Nullable TransactionException failure;

    /** Whether {@link #init} has made the producer transactional. */
    public boolean isInUse() {
        return state != TransactionState.UNINITIALIZED;
    }

    public boolean isOpen() {
        return switch (state) {
            case IN_TRANSACTION, COMMITTING, ABORTABLE_ERROR, ABORTING -> true;
            case UNINITIALIZED, INITIALIZING, READY, FATAL_ERROR -> false;
        };
    }

    public void checkLegal(TransactionCall call) {
        if (state.legalCalls().contains(call)) {
            return;
        }
        if (failure != null) {
            throw failure;
        }
        throw new IllegalStateException("Cannot call " + call.methodName() + " while " + state.description());
    }

    public void init() {
        checkLegal(TransactionCall.INIT);
        state = TransactionState.READY;
    }

    public void begin() {
        checkLegal(TransactionCall.BEGIN);
        state = TransactionState.IN_TRANSACTION;
    }

    public void sendOffsets(String groupId, Map<TopicPartition, OffsetAndMetadata> offsets) {
        checkLegal(TransactionCall.SEND_OFFSETS);
        sentOffsets.computeIfAbsent(groupId, id -> new HashMap<>()).putAll(offsets);
    }

    public void onRecordFailed(DeliveryException cause) {
        if (state == TransactionState.IN_TRANSACTION || state == TransactionState.COMMITTING) {
            state = TransactionState.ABORTABLE_ERROR;
            failure = new AbortableTransactionException(
                    "A record failed (" + cause.getMessage()
                            + "). The transaction cannot commit; call abortTransaction",
                    null,
                    cause);
        }
    }

    public void failNextCommit(TransactionException planned) {
        commitFailures.add(planned);
    }

    /** From here on no record may join. */
    public void startCommit() {
        checkLegal(TransactionCall.COMMIT);
        state = TransactionState.COMMITTING;
    }

    public void finishCommit() {
        checkLegal(TransactionCall.COMMIT);
        TransactionException planned = commitFailures.poll();
        if (planned == null) {
            sentOffsets.forEach((groupId, offsets) -> committedOffsets
                    .computeIfAbsent(groupId, id -> new HashMap<>())
                    .putAll(offsets));
            end();
            return;
        }
        if (!(planned instanceof TransactionTimeoutException)) {
            failure = planned;
            state = planned instanceof FatalTransactionException
                    ? TransactionState.FATAL_ERROR
                    : TransactionState.ABORTABLE_ERROR;
        }
        throw planned;
    }

    /** From here on no record may join. */
    public void startAbort() {
        checkLegal(TransactionCall.ABORT);
        state = TransactionState.ABORTING;
    }

    /** Forgets whatever has not been committed. */
    public void end() {
        sentOffsets.clear();
        failure = null;
        state = TransactionState.READY;
    }

    public Map<TopicPartition, OffsetAndMetadata> committedOffsets(String groupId) {
        return Map.copyOf(committedOffsets.getOrDefault(groupId, Map.of()));
    }
}
