package io.sluice.idempotence.internal.sequence;

import io.sluice.idempotence.internal.sequence.BatchDescriptor.State;
import io.sluice.idempotence.internal.sequence.Numbering.Standing;
import io.sluice.idempotence.internal.sequence.SequencingRules.Mode;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides, for one partition, which batch goes next, under which numbers, and what becomes of it afterwards. It holds
 * each batch from the moment it leaves the accumulator until it and all before it have an outcome. Sender thread only.
 *
 * <p>One rule stands behind the rest: a record in doubt keeps its producer id, epoch and sequence number, so that the
 * broker can recognise it if it has it already.
 */
public final class PartitionSequencer<B extends BatchDescriptor> {
    /** A broker recognises a retry only among the last five batches that it took from a producer. */
    private static final int BROKER_MEMORY_BATCHES = 5;

    /** Damage on the way does not strike a batch this often, so then the cause is one of its records. */
    private static final int CORRUPT_ANSWERS_TO_BLAME_A_RECORD = 3;

    private final SequencingRules rules;
    private final List<B> batches = new ArrayList<>(0);
    private final Numbering numbering;
    private int inFlight;

    /** Whether a batch of this epoch was failed in doubt and never refused, so that it may yet arrive. */
    private boolean abandonedBatchMayArrive;

    /** Goes on from a partition's earlier numbers, or from new ones. */
    public PartitionSequencer(SequencingRules rules, Numbering numbering) {
        this.rules = rules;
        this.numbering = numbering;
        numbering.onResumed();
    }

    public Numbering numbering() {
        return numbering;
    }

    /** The batches held, oldest first. Read only. */
    public List<B> batches() {
        return batches;
    }

    /** How many answers are awaited, including those for batches that were given up meanwhile. */
    public int inFlight() {
        return inFlight;
    }

    /** Whether none of the batches held is waiting to be sent. */
    public boolean allInFlight() {
        for (int i = 0; i < batches.size(); i++) {
            if (batches.get(i).state == State.WAITING) {
                return false;
            }
        }
        return true;
    }

    /** Whether a batch that is admitted now would be the next to go, and could go at once. */
    public boolean hasRoom() {
        return mayNumber() && firstWaiting() == batches.size() && mayGo(batches.size());
    }

    /** Returns the held batch that may be sent now, if there is one. */
    public @Nullable B next() {
        int position = firstWaiting();
        if (position == batches.size() || !mayGo(position)) {
            return null;
        }
        return mayNumber() || anyInDoubtFrom(position) ? batches.get(position) : null;
    }

    /** Goes back to sequence zero if that is called for, and no batch that we hold can be in the log. */
    public void restartSequenceIfDue() {
        if (numbering.needsRestart(rules) && inFlight == 0 && !anyInDoubtFrom(0) && numbering.restart(rules)) {
            abandonedBatchMayArrive = false;
            for (B batch : batches) {
                if (!batch.isSettled()) {
                    batch.forgetNumbers();
                }
            }
        }
    }

    public void admit(B batch) {
        batches.add(batch);
    }

    /**
     * Numbers the batch that {@link #next} returned, unless it has its numbers, and counts it as in flight.
     *
     * @param mayBeTooLarge whether the topic has yet to take a batch of this size. Nothing then follows it until it is
     *     answered: a refusal would put later records out of order, or leave their doubt beyond resolving.
     */
    public void onSending(B batch, boolean mayBeTooLarge) {
        assert batch.state == State.WAITING : "sent twice";
        if (rules.mode() != Mode.PLAIN && !batch.isNumbered()) {
            numbering.number(batch);
        }
        // A batch that has failed twice is likely to again, and then all that followed it would be sent in vain.
        batch.goesAlone = mayBeTooLarge || batch.inheritsDoubt() || batch.failedAttempts > 1;
        batch.state = State.IN_FLIGHT;
        batch.attempts++;
        inFlight++;
    }

    /** Judges an attempt whose connection was lost or timed out. */
    public Verdict onUnanswered(B batch, boolean anyByteSent) {
        if (!endAttempt(batch)) {
            return Verdict.IGNORE;
        }
        if (!anyByteSent) {
            batch.attempts--;
            return Verdict.REFRESH_AND_RESEND;
        }
        batch.doubt();
        return retry(batch, Verdict.REFRESH_AND_RESEND);
    }

    /** Judges an attempt that the broker answered. */
    public Verdict onAnswer(B batch, Answer answer) {
        if (!endAttempt(batch)) {
            return Verdict.IGNORE;
        }
        if (answer.error() != ErrorCode.NONE) {
            return onError(batch, answer);
        }
        batch.resolveInheritedDoubt();
        return acknowledge(batch, answer);
    }

    /**
     * Whether a batch may be split before any broker has refused it. One in doubt may not: if it is in the log, only the
     * whole would be recognised.
     */
    public boolean maySplitBeforeRefusal(B batch) {
        return !batch.hasOwnDoubt() && batch.recordCount() > 1;
    }

    /** Puts {@code parts}, which hold the same records or fewer, in the place and the sequence range of a batch. */
    public void replace(B batch, List<B> parts) {
        assert batch.state == State.WAITING : "replaced while in flight";
        int sequence = batch.baseSequence();
        for (B part : parts) {
            if (batch.isNumbered()) {
                sequence = part.number(batch.producerId(), sequence);
            }
            part.inheritFrom(batch);
        }
        int position = batches.indexOf(batch);
        batches.remove(position);
        batches.addAll(position, parts);
        if (batch.isNumbered() && sequence != batch.sequenceAfter()) {
            assert !batch.isInDoubt() : "a batch in doubt lost a record";
            numbering.onGap(rules.mode());
        }
    }

    /** Settles a batch without waiting for the broker any longer. If it is in flight, that puts it in doubt. */
    public void giveUp(B batch) {
        if (batch.isInFlight()) {
            batch.doubt();
        }
        if (!batch.isSettled()) {
            abandon(batch, Verdict.FAIL);
        }
    }

    /** Removes the settled batches that no unsettled one precedes, so that outcomes are reported in order. */
    public List<B> takeSettled() {
        List<B> settled = new ArrayList<>(1);
        while (settled.size() < batches.size() && batches.get(settled.size()).isSettled()) {
            settled.add(batches.get(settled.size()));
        }
        batches.subList(0, settled.size()).clear();
        return settled;
    }

    private Verdict onError(B batch, Answer answer) {
        if (answer.leavesDoubt()) {
            batch.doubt();
        }
        return switch (answer.kind()) {
            case WRITTEN -> acknowledge(batch, answer);
            // If no earlier attempt can be in the log, the numbers were passed by some other batch.
            case DUPLICATE ->
                batch.isInDoubt() && batch.isNumbered() ? acknowledge(batch, answer) : onBadSequence(batch, answer);
            case RETRIABLE -> retry(batch, Verdict.RESEND);
            case WRONG_LEADER -> retry(batch, Verdict.REFRESH_AND_RESEND);
            case TOO_LARGE -> batch.recordCount() > 1 ? Verdict.SPLIT_TO_FIT : fail(batch, Verdict.FAIL);
            case BAD_RECORD -> onBadRecord(batch, answer.namedRecords());
            case CORRUPT_OR_BAD_RECORD ->
                ++batch.corruptAnswers < CORRUPT_ANSWERS_TO_BLAME_A_RECORD && batch.failedAttempts < rules.retries()
                        ? retry(batch, Verdict.RESEND)
                        : onBadRecord(batch, answer.namedRecords());
            case BAD_SEQUENCE -> onBadSequence(batch, answer);
            case FAILS_BATCH -> abandon(batch, Verdict.FAIL);
            // A producer with no id has none to lose, and a transaction's state machine decides for itself.
            case FAILS_PRODUCER ->
                abandon(batch, rules.mode() == Mode.IDEMPOTENT ? Verdict.FAIL_PRODUCER : Verdict.FAIL);
        };
    }

    private Verdict onBadRecord(B batch, int namedRecords) {
        if (batch.recordCount() == 1 || namedRecords >= batch.recordCount() || rules.mode() == Mode.TRANSACTIONAL) {
            return fail(batch, Verdict.FAIL);
        }
        // Dropping a record moves those behind it to other numbers, and leaves a gap. Splitting does neither.
        boolean mayDrop = namedRecords > 0 && !rules.gapless() && !(batch.isInDoubt() && batch.isNumbered());
        return mayDrop ? Verdict.DROP_NAMED_RECORDS : Verdict.BISECT;
    }

    private Verdict onBadSequence(B batch, Answer answer) {
        if (rules.mode() == Mode.PLAIN || needsAbort()) {
            return fail(batch, Verdict.FAIL);
        }
        boolean isOldest = isOldestUnsettled(batch);
        if (batch.isInDoubt() && (isOldest || numbering.standing == Standing.REFUSED)) {
            if (!suggestsNeverWritten(batch, answer)) {
                // The broker will never take these numbers, and new ones could write the records twice.
                return abandon(batch, Verdict.FAIL);
            }
            batch.unrecognised = true;
            resolveDoubtIfNoneIsRecognised();
        }
        if (!isOldest) {
            return Verdict.RESEND_IN_TURN;
        }
        if (rules.mode() == Mode.TRANSACTIONAL && !wasForgottenThroughRetention(answer)) {
            return fail(batch, Verdict.FAIL);
        }
        boolean expected = numbering.standing == Standing.GAPPED;
        numbering.standing = Standing.REFUSED;
        return expected ? Verdict.RESEND_IN_TURN : retry(batch, Verdict.RESEND);
    }

    /**
     * A broker recognises a batch that it has, unless it has taken a later one, for which see {@link
     * #resolveDoubtIfNoneIsRecognised}. Nor can an old attempt still
     * get in, unless a batch that we gave up arrives late and fills the gap before it.
     */
    private boolean suggestsNeverWritten(B batch, Answer answer) {
        return answer.error() == ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER
                && rules.mode() == Mode.IDEMPOTENT
                && !batch.inheritsDoubt()
                && !abandonedBatchMayArrive
                && batches.stream().skip(batches.indexOf(batch)).noneMatch(later -> later.acknowledged);
    }

    /**
     * A broker that has restarted remembers only our last batch, and refuses a retry of an earlier one as out of order
     * although it has it. So refusals prove that nothing was written only once every batch in doubt has had one.
     */
    private void resolveDoubtIfNoneIsRecognised() {
        if (batches.stream().allMatch(batch -> batch.isSettled() || !batch.isInDoubt() || batch.unrecognised)) {
            for (B batch : batches) {
                if (batch.unrecognised) {
                    batch.unrecognised = false;
                    batch.resolveOwnDoubt();
                }
            }
        }
    }

    /** The unrecognised batches may have been waiting for this one's refusal, so they are sent and judged again. */
    private void settle(B batch) {
        batch.state = State.SETTLED;
        for (int i = 0; i < batches.size(); i++) {
            batches.get(i).unrecognised = false;
        }
    }

    /** Whether a failure in a transaction has left numbers that only the next epoch can mend. */
    private boolean needsAbort() {
        return rules.mode() == Mode.TRANSACTIONAL && numbering.standing == Standing.GAPPED;
    }

    /** Brokers up to 2.4 forget a producer when its last record is deleted, and then want sequence zero. */
    private boolean wasForgottenThroughRetention(Answer answer) {
        return answer.error() == ErrorCode.UNKNOWN_PRODUCER_ID
                && answer.logStartOffset() > numbering.lastAcknowledgedOffset;
    }

    private Verdict acknowledge(B batch, Answer answer) {
        settle(batch);
        batch.acknowledged = true;
        numbering.onAcknowledged(answer.baseOffset() + batch.recordCount() - 1);
        return Verdict.ACKNOWLEDGE;
    }

    private Verdict retry(B batch, Verdict how) {
        return batch.failedAttempts++ < rules.retries() ? how : abandon(batch, Verdict.OUT_OF_RETRIES);
    }

    /** Fails a batch that a broker could still take, if an old attempt arrived. */
    private Verdict abandon(B batch, Verdict how) {
        abandonedBatchMayArrive |= batch.isInDoubt();
        return fail(batch, how);
    }

    private Verdict fail(B batch, Verdict how) {
        settle(batch);
        if (batch.isNumbered()) {
            numbering.onGap(rules.mode());
        }
        return how;
    }

    /** Returns whether the batch still needs a verdict. */
    private boolean endAttempt(B batch) {
        inFlight--;
        if (batch.isSettled()) {
            return false;
        }
        batch.state = State.WAITING;
        return true;
    }

    private boolean mayNumber() {
        return !numbering.needsRestart(rules) && numbering.standing != Standing.GAPPED;
    }

    private int firstWaiting() {
        int position = 0;
        while (position < batches.size() && !isWaitingItsTurn(batches.get(position))) {
            position++;
        }
        return position;
    }

    private boolean isWaitingItsTurn(B batch) {
        return batch.state == State.WAITING
                && (numbering.standing != Standing.REFUSED || (batch.isInDoubt() && !batch.unrecognised));
    }

    private boolean mayGo(int position) {
        boolean sequenced = rules.mode() != Mode.PLAIN;
        if (sequenced && position >= BROKER_MEMORY_BATCHES && numbering.standing != Standing.REFUSED) {
            return false;
        }
        if (inFlight == 0) {
            return true;
        }
        // A split can push a batch in doubt beyond the fifth place. If it arrived late, the broker would forget ours.
        boolean oneByOne = rules.gapless()
                || (sequenced && (numbering.standing != Standing.PROVEN || anyInDoubtFrom(BROKER_MEMORY_BATCHES)));
        return !oneByOne && inFlight < rules.maxInFlight() && mayFollowAllInFlight(position);
    }

    /** A retry waits for the answers to the batches behind it, or it would be overtaken by their retries. */
    private boolean mayFollowAllInFlight(int position) {
        int followed = 0;
        for (int i = 0; i < position; i++) {
            B batch = batches.get(i);
            followed += batch.isInFlight() && !batch.goesAlone ? 1 : 0;
        }
        return followed == inFlight;
    }

    private boolean anyInDoubtFrom(int start) {
        for (int i = start; i < batches.size(); i++) {
            if (!batches.get(i).isSettled() && batches.get(i).isInDoubt()) {
                return true;
            }
        }
        return false;
    }

    private boolean isOldestUnsettled(B batch) {
        for (B held : batches) {
            if (!held.isSettled()) {
                return held.equals(batch);
            }
        }
        return false;
    }
}
