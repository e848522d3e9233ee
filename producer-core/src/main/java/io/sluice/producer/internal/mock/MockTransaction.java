package io.sluice.producer.internal.mock;

import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.idempotence.internal.transaction.PreparedState;
import io.sluice.idempotence.internal.transaction.TransactionCall;
import io.sluice.idempotence.internal.transaction.TransactionProtocol;
import io.sluice.idempotence.internal.transaction.TransactionState;
import io.sluice.producer.AbortableTransactionException;
import io.sluice.producer.Delivery;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.FatalTransactionException;
import io.sluice.producer.OffsetAndMetadata;
import io.sluice.producer.ProducerFencedException;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.TransactionException;
import io.sluice.producer.TransactionLostException;
import io.sluice.producer.TransactionTimeoutException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The real producer's transaction states, with a coordinator that answers at once. Guarded by the mock's lock.
 *
 * @param <R> the type of records
 */
public final class MockTransaction<R> {
    /** Shared, so that one mock does not take another's token for its own. */
    private static final AtomicLong PRODUCER_IDS = new AtomicLong();

    private final Consumer<List<R>> onCommit;
    private final List<R> records = new ArrayList<>();

    /** For each prepared transaction that has ended, whether it was committed. */
    private final Map<PreparedState, Boolean> outcomes = new HashMap<>();

    private final Map<String, Map<TopicPartition, OffsetAndMetadata>> sentOffsets = new HashMap<>();
    private final Map<String, Map<TopicPartition, OffsetAndMetadata>> committedOffsets = new HashMap<>();
    private final Queue<TransactionException> commitFailures = new ArrayDeque<>();
    private TransactionState state = TransactionState.UNINITIALIZED;
    private @Nullable TransactionException failure;

    /** The open transaction's token, once it is prepared. */
    private @Nullable PreparedState prepared;

    private boolean isInUse;

    public MockTransaction(Consumer<List<R>> onCommit) {
        this.onCommit = onCommit;
    }

    /** Whether {@link #init} has made the producer transactional. */
    public boolean isInUse() {
        return isInUse;
    }

    public boolean isOpen() {
        return switch (state) {
            case IN_TRANSACTION, PREPARING, PREPARED, ENDING_PREPARED, COMMITTING, ABORTABLE_ERROR, ABORTING -> true;
            case UNINITIALIZED, INITIALIZING, READY, FATAL_ERROR -> prepared != null;
        };
    }

    public void add(R record) {
        records.add(record);
    }

    public List<R> uncommittedRecords() {
        return isOpen() ? List.copyOf(records) : List.of();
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
        isInUse = true;
        end();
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
        if (state == TransactionState.IN_TRANSACTION
                || state == TransactionState.PREPARING
                || state == TransactionState.COMMITTING) {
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
        failIfPlanned();
        settle(true);
        state = TransactionState.READY;
    }

    /** From here on no record may join. */
    public void startPrepare() {
        checkLegal(TransactionCall.PREPARE);
        state = TransactionState.PREPARING;
    }

    public PreparedState finishPrepare() {
        checkLegal(TransactionCall.PREPARE);
        state = TransactionState.PREPARED;
        if (prepared == null) {
            ProducerId producer = new ProducerId(PRODUCER_IDS.getAndIncrement(), (short) 0);
            prepared = new PreparedState("mock", producer, TransactionProtocol.V2, false, null);
        }
        return prepared;
    }

    public void endPrepared(PreparedState token, boolean commit) {
        boolean isRepeat = commit && state == TransactionState.COMMITTING && token.equals(prepared);
        if (!isRepeat && !outcomes.containsKey(token)) {
            checkLegal(commit ? TransactionCall.COMMIT_PREPARED : TransactionCall.ABORT_PREPARED);
        }
        if (token.equals(prepared)) {
            boolean isOwn = state != TransactionState.UNINITIALIZED;
            if (commit) {
                state = isOwn ? TransactionState.COMMITTING : state;
                failIfPlanned();
            }
            settle(commit);
            state = isOwn ? TransactionState.READY : state;
        }
        checkOutcome(outcomes.get(token), commit);
    }

    private static void checkOutcome(@Nullable Boolean committed, boolean commit) {
        if (commit && committed == null) {
            throw new TransactionLostException(
                    "This mock did not prepare the transaction", Delivery.MAYBE_WRITTEN, null);
        }
        if (commit && Boolean.FALSE.equals(committed)) {
            throw new TransactionLostException(
                    "The prepared transaction is lost: it was aborted", Delivery.NOT_WRITTEN, null);
        }
        if (!commit && Boolean.TRUE.equals(committed)) {
            throw new IllegalStateException("Could not abort the prepared transaction: it has been committed");
        }
    }

    private void failIfPlanned() {
        TransactionException planned = commitFailures.poll();
        if (planned == null) {
            return;
        }
        if (planned instanceof TransactionLostException) {
            settle(false);
        }
        if (!(planned instanceof TransactionTimeoutException) && state != TransactionState.UNINITIALIZED) {
            failure = planned;
            state = planned instanceof FatalTransactionException
                    ? TransactionState.FATAL_ERROR
                    : TransactionState.ABORTABLE_ERROR;
        }
        throw planned;
    }

    /** The broker aborts the open transaction, which fences its producer if that still runs. */
    public void timeOut() {
        if (isOpen() && state != TransactionState.UNINITIALIZED) {
            state = TransactionState.FATAL_ERROR;
            failure = new ProducerFencedException(
                    "The transaction outlived transaction.timeout.ms. This producer is fenced; close it", null, null);
        }
        settle(false);
    }

    /** The producer is gone, and only a prepared transaction outlives it. */
    public void forgetProducer() {
        if (prepared == null) {
            settle(false);
        }
        failure = null;
        state = TransactionState.UNINITIALIZED;
    }

    /** From here on no record may join. */
    public void startAbort() {
        checkLegal(TransactionCall.ABORT);
        state = TransactionState.ABORTING;
    }

    /** Forgets whatever has not been committed. */
    public void end() {
        settle(false);
        failure = null;
        state = TransactionState.READY;
    }

    private void settle(boolean commit) {
        if (commit) {
            onCommit.accept(records);
            sentOffsets.forEach((groupId, offsets) -> committedOffsets
                    .computeIfAbsent(groupId, id -> new HashMap<>())
                    .putAll(offsets));
        }
        if (prepared != null) {
            outcomes.put(prepared, commit);
        }
        prepared = null;
        records.clear();
        sentOffsets.clear();
    }

    public Map<TopicPartition, OffsetAndMetadata> committedOffsets(String groupId) {
        return Map.copyOf(committedOffsets.getOrDefault(groupId, Map.of()));
    }
}
