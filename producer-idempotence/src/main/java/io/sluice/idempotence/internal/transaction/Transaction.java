package io.sluice.idempotence.internal.transaction;

import io.sluice.protocol.internal.message.transaction.EndTxnRequest;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What is known of one transaction, from its beginning to its end. */
final class Transaction {
    record Partition(String topic, int index) {}

    /** Partitions that have records but wait for AddPartitionsToTxn. */
    final Set<Partition> newPartitions = new LinkedHashSet<>();

    /** The partitions that may be written to. */
    final Set<Partition> partitions = new HashSet<>();

    /** Under v1, the groups that AddOffsetsToTxn has added. */
    final Set<String> groups = new HashSet<>();

    final Deque<GroupOffsets> pendingOffsets = new ArrayDeque<>();

    /** The batch that was acknowledged last. Its offset is negative if the broker gave none. */
    @Nullable
    LogPosition lastBatch;

    /** The group whose offsets were accepted last. */
    @Nullable
    String lastGroup;

    /** Set once it is prepared. */
    @Nullable
    PreparedState prepared;

    /** Something was sent that may have opened the transaction on the coordinator, which must then hear of its end. */
    boolean mayHaveStarted;

    /** The application is preparing or ending it, and every record has had its outcome. */
    boolean isDrained;

    /** An EndTxn was sent and may have taken effect, so a commit can no longer turn into an abort. */
    boolean mayHaveEnded;

    /** The next transaction cannot work under this epoch, as when a partition's sequence has a gap. */
    boolean needsEpochBump;

    /**
     * The next transaction should have a new epoch if that carries no risk: a record failed, or a request went
     * unanswered and could still arrive, to act on whichever transaction is open by then (KAFKA-17754).
     */
    boolean prefersEpochBump;

    /** Under v2, the EndTxn of the transaction before this one, whose markers may still be unwritten. */
    @Nullable
    EndTxnRequest previousEndTxn;

    /** The abort got PRODUCER_FENCED, perhaps only because of those markers: see {@link PreviousEndTxnHandler}. */
    boolean abortWasFenced;
}
