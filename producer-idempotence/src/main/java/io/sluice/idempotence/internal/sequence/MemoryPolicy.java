package io.sluice.idempotence.internal.sequence;

import io.sluice.idempotence.internal.sequence.Numbering.Standing;
import io.sluice.idempotence.internal.sequence.SequencingRules.Mode;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.List;

/**
 * For batches whose callers still wait for an outcome. If a batch may be in the log and nothing can show whether it is, it
 * fails as {@code MAYBE_WRITTEN}, and the application chooses between a loss and a duplicate.
 */
public final class MemoryPolicy<B extends BatchDescriptor> implements DoubtPolicy<B> {
    @Override
    public Verdict judge(PartitionSequencer<B> sequencer, B batch, Answer answer) {
        return switch (answer.kind()) {
            case WRITTEN -> {
                sequencer.tookAPart = batch.corruptAnswers >= PartitionSequencer.CORRUPT_ANSWERS_TO_BLAME_A_RECORD;
                resolveDoubtOfOvertaken(sequencer, batch, answer.baseOffset());
                yield sequencer.applyCommonRules(batch, answer);
            }
            case BAD_SEQUENCE -> onBadSequence(sequencer, batch, answer);
            case FAILS_BATCH -> sequencer.abandon(batch, Verdict.FAIL);
            // A producer with no id has none to lose, and a transaction's state machine decides for itself.
            case FAILS_PRODUCER ->
                sequencer.abandon(batch, sequencer.mode() == Mode.IDEMPOTENT ? Verdict.FAIL_PRODUCER : Verdict.FAIL);
            case CORRUPT_OR_BAD_RECORD -> onCorrupt(sequencer, batch, answer);
            case DUPLICATE, RETRIABLE, WRONG_LEADER, TOO_LARGE, BAD_RECORD -> sequencer.applyCommonRules(batch, answer);
        };
    }

    /**
     * Before Produce 8 a broker answers CORRUPT_MESSAGE both to damage on the way and to a bad record. While it may be refusing
     * everything, a lone record is retried. It is blamed once the broker has taken its batch-mates, or when waiting longer
     * would make the records behind it expire too.
     */
    private Verdict onCorrupt(PartitionSequencer<B> sequencer, B batch, Answer answer) {
        sequencer.tookAPart &= batch.corruptAnswers >= PartitionSequencer.CORRUPT_ANSWERS_TO_BLAME_A_RECORD;
        if (batch.recordCount() == 1
                && !(sequencer.tookAPart || sequencer.hasBlamedARecord || batch.isRunningOutOfTime)
                && sequencer.mayRetry(batch)) {
            return sequencer.retry(batch, Verdict.RESEND);
        }
        Verdict verdict = sequencer.applyCommonRules(batch, answer);
        sequencer.hasBlamedARecord |= verdict == Verdict.FAIL;
        return verdict;
    }

    private Verdict onBadSequence(PartitionSequencer<B> sequencer, B batch, Answer answer) {
        // Behind an unsettled batch, a refusal may only mean that the earlier one has yet to arrive.
        boolean counts = sequencer.isOldestUnsettled(batch) || sequencer.numbering().standing == Standing.REFUSED;
        if (batch.isInDoubt() && counts) {
            if (!suggestsNeverWritten(sequencer, batch, answer)) {
                // The broker will never take these numbers, and new ones could write the records twice.
                return sequencer.abandon(batch, Verdict.FAIL);
            }
            // A broker that has restarted remembers only our last batch, and refuses an earlier one as out of order
            // although it has it. So refusals prove that nothing was written only once the broker has refused
            // every batch in doubt.
            batch.unrecognised = true;
            if (sequencer.noneIsRecognised()) {
                for (B held : sequencer.batches()) {
                    if (held.unrecognised) {
                        held.resolveDoubt();
                    }
                }
            }
        }
        return sequencer.applyCommonRules(batch, answer);
    }

    /**
     * A broker recognises a batch that it has, unless it has taken a later one. Nor can an old attempt still get in, unless
     * a batch that we gave up arrives late and fills the gap before it.
     */
    private boolean suggestsNeverWritten(PartitionSequencer<B> sequencer, B batch, Answer answer) {
        List<B> batches = sequencer.batches();
        return answer.error() == ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER
                && sequencer.mode() == Mode.IDEMPOTENT
                && !batch.inheritsDoubt()
                && !sequencer.abandonedBatchMayArrive
                && batches.stream().skip(batches.indexOf(batch)).noneMatch(BatchDescriptor::isAcknowledged);
    }

    /**
     * A broker that has forgotten the producer takes any sequence number, so it can refuse one batch and take the next. If
     * the log has too few offsets before that one to hold the first, the first was not written and can be sent again.
     */
    private void resolveDoubtOfOvertaken(PartitionSequencer<B> sequencer, B written, long baseOffset) {
        List<B> batches = sequencer.batches();
        if (batches.get(0).equals(written) || baseOffset < 0 || sequencer.mode() != Mode.IDEMPOTENT) {
            return;
        }
        List<B> overtaken = batches.subList(0, batches.indexOf(written));
        if (overtaken.stream().noneMatch(BatchDescriptor::isAcknowledged)) {
            long lastOffset = sequencer.numbering().lastAcknowledgedOffset;
            long freeOffsets = baseOffset > lastOffset ? baseOffset - lastOffset - 1 : baseOffset;
            for (B batch : overtaken) {
                if (batch.recordCount() > freeOffsets && !batch.inheritsDoubt()) {
                    batch.resolveDoubt();
                }
            }
        }
    }
}
