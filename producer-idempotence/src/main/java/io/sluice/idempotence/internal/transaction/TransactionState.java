package io.sluice.idempotence.internal.transaction;

import java.util.List;

/**
 * A transactional producer as its application sees it.
 *
 * <pre>
 * NEW -> INITIALIZING -> READY -> OPEN -> COMMITTING -> READY
 *                                 OPEN or COMMITTING -> MUST_ABORT
 *                                 OPEN or MUST_ABORT -> ABORTING -> READY
 *                                                any -> FAILED
 * </pre>
 */
public enum TransactionState {
    NEW("transactions are not initialised", Call.INIT),
    INITIALIZING("transactions are being initialised", Call.INIT),
    READY("no transaction is open", Call.BEGIN),
    OPEN("a transaction is open", Call.SEND, Call.SEND_OFFSETS, Call.COMMIT, Call.ABORT),
    COMMITTING("a commit is under way", Call.COMMIT),
    MUST_ABORT("the transaction has failed", Call.ABORT),
    ABORTING("an abort is under way", Call.ABORT),
    FAILED("the producer is finished");

    private final String description;

    @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable
    private final List<Call> legalCalls;

    TransactionState(String description, Call... legalCalls) {
        this.description = description;
        this.legalCalls = List.of(legalCalls);
    }

    public String description() {
        return description;
    }

    public List<Call> legalCalls() {
        return legalCalls;
    }
}
