package io.sluice.idempotence.internal.transaction;

import io.sluice.protocol.internal.message.transaction.EndTxnRequest;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** What is known of one transaction, from its beginning to its end. */
final class Transaction {
    final Enrolment enrolment = new Enrolment();
    final Deque<GroupOffsets> unsentOffsets = new ArrayDeque<>();

    /** Something was sent that may have opened the transaction on the coordinator, which must then hear of its end. */
    boolean mayHaveStarted;

    /** The application is ending it, and every record has had its outcome. */
    boolean isDrained;

    /** Once a commit has been sent there is no way back: we cannot know that it did not take effect. */
    boolean mayHaveEnded;

    /**
     * The epoch must not serve another transaction, because a partition's sequence has a gap, or because a request went
     * unanswered and could still arrive, to act on whichever transaction is open by then (KAFKA-17754).
     */
    boolean spentItsEpoch;

    /** Under v2, what ended the transaction before this one, while its markers may still be unwritten. */
    @Nullable
    EndTxnRequest previousEnd;

    /** The abort was answered with PRODUCER_FENCED, which may only mean that those markers are. */
    boolean seemsFenced;
}
