package io.sluice.idempotence.internal.transaction;

import io.sluice.idempotence.internal.sequence.ProducerId;
import io.sluice.protocol.internal.message.transaction.TxnOffsetCommitRequest;
import io.sluice.protocol.internal.message.transaction.TxnOffsetCommitResponse;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;

/** Hands offsets to their group's coordinator, which holds them back until the transaction's marker arrives. */
final class TxnOffsetCommitHandler extends TxnRequestHandler<TxnOffsetCommitResponse> {
    private static final short FIRST_VERSION_WITH_MEMBER = 3;

    private final GroupOffsets offsets;

    TxnOffsetCommitHandler(TransactionStateMachine machine, GroupOffsets offsets) {
        super(machine, ApiKey.TXN_OFFSET_COMMIT, "send the offsets of group " + offsets.groupId());
        this.offsets = offsets;
    }

    @Override
    public Recipient<?> recipient() {
        return Coordinator.ofGroup(offsets.groupId());
    }

    @Override
    public short minVersion() {
        return (short) Math.max(super.minVersion(), offsets.namesMember() ? FIRST_VERSION_WITH_MEMBER : 0);
    }

    @Override
    String whyTooOld() {
        return offsets.namesMember()
                ? "brokers before 2.5 cannot check a group's member; pass a ConsumerGroupMetadata of the group id alone"
                : super.whyTooOld();
    }

    @Override
    public TxnOffsetCommitRequest startAttempt() {
        transaction.mayHaveStarted = true;
        ProducerId id = producerId();
        return new TxnOffsetCommitRequest(
                machine.transactionalId,
                offsets.groupId(),
                id.id(),
                id.epoch(),
                offsets.generationId(),
                offsets.memberId(),
                offsets.groupInstanceId(),
                offsets.topics());
    }

    @Override
    public ErrorCode errorOf(TxnOffsetCommitResponse response) {
        return ResponseAction.mostSevere(response.topics());
    }

    @Override
    void onSuccess(TxnOffsetCommitResponse response) {
        transaction.lastGroup = offsets.groupId();
        transaction.pendingOffsets.poll(); // empty if the application aborted meanwhile
    }

    @Override
    public void onUnanswered() {
        transaction.prefersEpochBump = true;
    }
}
