package io.sluice.idempotence.internal.transaction;

import java.util.List;

/**
 * A transactional producer as its application sees it.
 *
 * <pre>
 * UNINITIALIZED -> INITIALIZING -> READY -> IN_TRANSACTION -> COMMITTING -> READY
 * INITIALIZING -> UNINITIALIZED, if a permission is missing
 * IN_TRANSACTION or COMMITTING -> ABORTABLE_ERROR
 * IN_TRANSACTION or ABORTABLE_ERROR -> ABORTING -> READY
 * any state -> FATAL_ERROR
 * </pre>
 */
public enum TransactionState {
    UNINITIALIZED("transactions are not initialised", TransactionCall.INIT),
    INITIALIZING("transactions are being initialised", TransactionCall.INIT),
    READY("no transaction is open", TransactionCall.BEGIN),
    IN_TRANSACTION(
            "a transaction is open",
            TransactionCall.SEND,
            TransactionCall.SEND_OFFSETS,
            TransactionCall.COMMIT,
            TransactionCall.ABORT),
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
