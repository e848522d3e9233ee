package io.sluice.idempotence.internal.sequence;

import io.sluice.idempotence.internal.sequence.Numbering.Standing;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * For spooled batches, whose futures have succeeded. None is given up: where nothing can show whether a batch is in the log,
 * it is sent again under new numbers, and reported as a possible duplicate.
 *
 * <p>A spooled partition has one batch on the wire, so a batch in the log proves that all before it were acknowledged.
 * After a crash every batch with stored numbers is in doubt, and a broker that has restarted recognises only the last one
 * that it took. They are sent in turn until one is acknowledged, which settles those that were refused as out of order.
 *
 * <p>A broker checks sizes and records before it looks for duplicates, so its refusal of a batch in doubt for those says
 * nothing about the log. The first record is then sent alone, as a <i>probe</i>, under the batch's first sequence number.
 * The broker takes that only if the batch was never written.
 */
public final class SpoolPolicy<B extends BatchDescriptor> implements DoubtPolicy<B> {
    private final BooleanSupplier hasFollowers;
    private final Consumer<B> onPossibleDuplicate;
    private boolean mayHaveGap;
    private boolean mayBeStale;
    private long nextOffset;

    public SpoolPolicy(BooleanSupplier hasFollowers, Consumer<B> onPossibleDuplicate) {
        this.hasFollowers = hasFollowers;
        this.onPossibleDuplicate = onPossibleDuplicate;
    }

    /**
     * Takes over what an earlier process had stored beside its batches' numbers.
     *
     * @param stale whether that process may have got further than it stored
     */
    public void recover(boolean gap, long storedNextOffset, boolean stale) {
        // With one batch on the wire, a process that got further passed a batch only once it was in the log or in the
        // dead-letter file. So a later batch still proves that nothing is lost.
        mayHaveGap = gap || (stale && storedNextOffset > 0);
        mayBeStale = stale;
        nextOffset = storedNextOffset;
    }

    /** Whether the broker may lack sequence numbers before the oldest batch. Its refusal as out of order then proves nothing. */
    public boolean mayHaveGap() {
        return mayHaveGap;
    }

    /** For batches that release 0.2.0 had on the wire together, the lowest offset that the oldest can have. Otherwise 0. */
    public long nextOffset() {
        return nextOffset;
    }

    /** Says that a batch has left its numbers unwritten, or that the broker has lost its log. */
    public void onGap() {
        mayHaveGap = true;
    }

    /** Says that no batch is in doubt, so that whatever was known about earlier attempts no longer matters. */
    public void onNoDoubt() {
        recover(false, 0, false);
    }

    @Override
    public Verdict judge(PartitionSequencer<B> sequencer, B batch, Answer answer) {
        if (mayBeStale && batch.inheritsDoubt()) {
            batch.doubt(); // the earlier process may have sent another record under this probe's number
        }
        boolean isOldest = sequencer.isOldestUnsettled(batch);
        return switch (answer.kind()) {
            case WRITTEN -> onWritten(sequencer, batch, answer);
            case DUPLICATE ->
                batch.isInDoubt() ? onWritten(sequencer, batch, answer) : sequencer.applyCommonRules(batch, answer);
            case BAD_SEQUENCE ->
                batch.isInDoubt() ? onBadSequence(sequencer, batch, answer) : sequencer.applyCommonRules(batch, answer);
            case TOO_LARGE, BAD_RECORD, CORRUPT_OR_BAD_RECORD ->
                isOldest ? sequencer.applyCommonRules(batch, answer) : renumber(sequencer);
            // An operator can mend any other refusal, such as a missing permission, so the batch is retried.
            case RETRIABLE, WRONG_LEADER, FAILS_BATCH, FAILS_PRODUCER -> {
                if (answer.error() != ErrorCode.INVALID_TOPIC_EXCEPTION) {
                    yield sequencer.applyCommonRules(batch, answer);
                }
                yield isOldest ? sequencer.abandon(batch, Verdict.FAIL) : renumber(sequencer);
            }
        };
    }

    /** Has every batch sent again under new numbers. Those in doubt may then be written twice. */
    public Verdict renumber(PartitionSequencer<B> sequencer) {
        for (B batch : sequencer.batches()) {
            if (batch.isInDoubt() && !batch.isSettled()) {
                onPossibleDuplicate.accept(batch);
            }
        }
        sequencer.abandonNumbers();
        return Verdict.RESEND_IN_TURN;
    }

    private Verdict onWritten(PartitionSequencer<B> sequencer, B batch, Answer answer) {
        long baseOffset = answer.error() == ErrorCode.NONE ? answer.baseOffset() : -1;
        if (!sequencer.isOldestUnsettled(batch)) {
            List<B> earlier = sequencer.batches().subList(0, sequencer.batches().indexOf(batch));
            if (mayHaveGap || !mayBeRightBefore(earlier, baseOffset)) {
                return renumber(sequencer);
            }
            earlier.forEach(sequencer::markWritten);
        } else if (batch.inheritsDoubt() && answer.error() == ErrorCode.NONE) {
            // The probed batch was never written, and the gap that its other records leave keeps the later ones out.
            sequencer.abandonNumbers();
        }
        mayHaveGap = false;
        if (nextOffset > 0) {
            nextOffset = Math.max(nextOffset, baseOffset) + batch.recordCount();
        }
        return sequencer.applyCommonRules(batch, answer);
    }

    /**
     * Release 0.2.0 had several batches on the wire, and a broker that had forgotten the producer could take a later one
     * without the earlier. So its batches count as written only if they fill the offsets before the later one exactly.
     */
    private boolean mayBeRightBefore(List<B> earlier, long baseOffset) {
        return nextOffset == 0
                || baseOffset
                        == nextOffset
                                + earlier.stream().mapToLong(B::recordCount).sum();
    }

    private Verdict onBadSequence(PartitionSequencer<B> sequencer, B batch, Answer answer) {
        if (answer.error() != ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER) {
            return renumber(sequencer);
        }
        if (batch.inheritsDoubt()) {
            // The leader has the probed batch. A refusal does not wait for followers, so they may still lack it.
            if (mayHaveGap || mayBeStale || hasFollowers.getAsBoolean()) {
                return renumber(sequencer);
            }
            sequencer.batches().stream().filter(batch::sharesDoubtWith).forEach(sequencer::markWritten);
            return Verdict.RESEND_IN_TURN;
        }
        batch.unrecognised = true;
        sequencer.numbering().standing = Standing.REFUSED;
        return sequencer.noneIsRecognised() ? renumber(sequencer) : Verdict.RESEND_IN_TURN;
    }
}
