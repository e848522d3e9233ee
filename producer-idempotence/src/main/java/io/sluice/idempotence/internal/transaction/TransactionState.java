package io.sluice.idempotence.internal.transaction;

import java.util.List;

/**
 * A transactional producer as its application sees it.
 *
 * <pre>
 * UNINITIALIZED -> INITIALIZING -> READY -> IN_TRANSACTION -> COMMITTING -> READY
 * INITIALIZING -> UNINITIALIZED, if a permission is missing
 * IN_TRANSACTION -> PREPARING -> PREPARED -> COMMITTING, ABORTING or ENDING_PREPARED -> READY
 * IN_TRANSACTION, PREPARING or COMMITTING -> ABORTABLE_ERROR
 * IN_TRANSACTION, PREPARING or ABORTABLE_ERROR -> ABORTING -> READY
 * UNINITIALIZED or READY -> ENDING_PREPARED and back, for a transaction that an earlier producer prepared
 * any state -> FATAL_ERROR
 * </pre>
 */
public enum TransactionState {
    UNINITIALIZED(
            "transactions are not initialised",
            TransactionCall.INIT,
            TransactionCall.COMMIT_PREPARED,
            TransactionCall.ABORT_PREPARED),
    INITIALIZING("transactions are being initialised", TransactionCall.INIT),
    READY(
            "no transaction is open",
            TransactionCall.BEGIN,
            TransactionCall.COMMIT_PREPARED,
            TransactionCall.ABORT_PREPARED),
    IN_TRANSACTION(
            "a transaction is open",
            TransactionCall.SEND,
            TransactionCall.SEND_OFFSETS,
            TransactionCall.PREPARE,
            TransactionCall.COMMIT,
            TransactionCall.ABORT),
    PREPARING("the transaction is being prepared", TransactionCall.PREPARE, TransactionCall.ABORT),
    PREPARED(
            "the transaction is prepared",
            TransactionCall.PREPARE,
            TransactionCall.COMMIT,
            TransactionCall.ABORT,
            TransactionCall.COMMIT_PREPARED,
            TransactionCall.ABORT_PREPARED),
    ENDING_PREPARED("a prepared transaction is being committed or aborted"),
    COMMITTING("a commit is under way", TransactionCall.COMMIT),
    ABORTABLE_ERROR("the transaction has failed", TransactionCall.ABORT),
    ABORTING("an abort is under way", TransactionCall.ABORT),
    FATAL_ERROR("the producer is finished");

    private final String description;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable
    private final List<TransactionCall> legalCalls;

    TransactionState(String description, TransactionCall... legalCalls) {
        this.description = description;
        this.legalCalls = List.of(legalCalls);
    }

    public String description() {
        return description;
    }

    public List<TransactionCall> legalCalls() {
        return legalCalls;
    }
}
