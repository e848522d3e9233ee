package io.sluice.idempotence.internal.sequence;

import io.sluice.idempotence.internal.sequence.BatchDescriptor.State;
import io.sluice.idempotence.internal.sequence.Numbering.Standing;
import io.sluice.idempotence.internal.sequence.SequencingRules.Mode;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One partition's window of batches, whether they come from memory or from a spool. It decides which goes next, under which
 * numbers, and what becomes of it afterwards, and holds each until it and all before it are settled. Sender thread only.
 *
 * <p>A batch in doubt keeps its producer id, epoch and sequence number, so that the broker can recognise it if it has it
 * already. The {@link DoubtPolicy} decides what happens when the broker no longer can.
 *
 * <p>A batch in doubt can be replaced by one with fewer records under the same first sequence number. A broker takes only
 * one of the two and refuses the other as out of order, so this is how such a batch is split or loses a bad record.
 */
public final class PartitionSequencer<B extends BatchDescriptor> {
    /** A broker recognises a retry only among the last five batches that it took from a producer. */
    public static final int BROKER_MEMORY_BATCHES = 5;

    /** Damage on the way does not strike a batch this often, so then the cause is one of its records. */
    static final int CORRUPT_ANSWERS_TO_BLAME_A_RECORD = 3;

    private final SequencingRules rules;
    private final List<B> batches = new ArrayList<>(0);
    private final Numbering numbering;
    private final DoubtPolicy<B> policy;
    private int inFlight;

    /** Whether a batch of this epoch was failed in doubt and never refused, so that it may yet arrive. */
    boolean abandonedBatchMayArrive;

    /** Whether a part of the batch that an old broker called corrupt has been written since. */
    boolean tookAPart;

    /** Whether such an answer has ever been put down to a record, as it is on a compacted topic. */
    boolean hasBlamedARecord;

    /** Goes on from a partition's earlier numbers, or from new ones. */
    public PartitionSequencer(SequencingRules rules, Numbering numbering, DoubtPolicy<B> policy) {
        this.rules = rules;
        this.policy = policy;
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
        return oldestWaiting() == null;
    }

    /** The oldest batch that is neither in flight nor settled, whether or not it may be sent now. */
    public @Nullable B oldestWaiting() {
        for (int i = 0; i < batches.size(); i++) {
            if (batches.get(i).state == State.WAITING) {
                return batches.get(i);
            }
        }
        return null;
    }

    public boolean anyInDoubt() {
        return anyInDoubtFrom(0);
    }

    /** Whether batches can be given numbers now. If not, see {@link #restartSequenceIfDue}. */
    public boolean mayNumber() {
        return !numbering.needsRestart(rules) && numbering.standing != Standing.GAPPED;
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
     * Takes over a batch that an earlier process may have sent under these numbers. Nothing new is numbered under that id,
     * since a copy of the spool's directory would use the same numbers for other records.
     */
    public void adopt(B batch, ProducerId id, int sequence) {
        batch.number(id, sequence);
        batches.add(batch);
        markInDoubt(batch);
    }

    /** Says that an earlier process may have sent this batch as it is. */
    public void markInDoubt(B batch) {
        batch.doubt();
    }

    /** Numbers as many of the oldest batches as a broker would remember, so that a spool can store their numbers together. */
    public void numberAhead() {
        for (int i = 0; i < Math.min(batches.size(), BROKER_MEMORY_BATCHES) && mayNumber(); i++) {
            if (batches.get(i).isSettled()) {
                return;
            }
            if (!batches.get(i).isNumbered()) {
                numbering.number(batches.get(i));
            }
        }
    }

    /** Counts a batch as in flight to a spool's disk, for which it needs no numbers. */
    public void onStoring(B batch) {
        batch.state = State.IN_FLIGHT;
        inFlight++;
    }

    /** Ends that write. Returns whether it has settled the batch, which may have been given up meanwhile. */
    public boolean onStored(B batch, boolean wasStored) {
        boolean settles = endAttempt(batch) && wasStored;
        if (settles) {
            markWritten(batch);
        }
        return settles;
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
        if (answer.leavesDoubt()) {
            batch.doubt();
        }
        return policy.judge(this, batch, answer);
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
        if (!settled.isEmpty()) {
            removeOldest(settled.size());
        }
        return settled;
    }

    /**
     * Removes so many settled batches. If the last is a refused part of a batch in doubt, the next part moves up into its
     * sequence numbers: behind a gap, it could never show whether the whole was written.
     *
     * @return whether a part has moved up
     */
    public boolean removeOldest(int count) {
        B last = batches.get(count - 1);
        batches.subList(0, count).clear();
        if (batches.isEmpty() || !last.refusedForContents || last.hasOwnDoubt() || rules.mode() != Mode.IDEMPOTENT) {
            return false;
        }
        B next = batches.get(0);
        boolean movesUp = next.state == State.WAITING && next.sharesDoubtWith(last) && !next.hasOwnDoubt();
        if (movesUp) {
            next.number(last.producerId(), last.baseSequence());
        }
        return movesUp;
    }

    Mode mode() {
        return rules.mode();
    }

    /** The verdicts on which both policies agree. */
    Verdict applyCommonRules(B batch, Answer answer) {
        return switch (answer.kind()) {
            case WRITTEN -> {
                batch.resolveInheritedDoubt();
                yield acknowledge(batch, answer);
            }
            // If no earlier attempt can be in the log, the numbers were passed by some other batch.
            case DUPLICATE ->
                batch.isInDoubt() && batch.isNumbered() ? acknowledge(batch, answer) : onBadSequence(batch, answer);
            case RETRIABLE -> retry(batch, Verdict.RESEND);
            case WRONG_LEADER, FAILS_BATCH, FAILS_PRODUCER -> retry(batch, Verdict.REFRESH_AND_RESEND);
            case TOO_LARGE -> batch.recordCount() > 1 ? Verdict.SPLIT_TO_FIT : failForContents(batch);
            case BAD_RECORD -> onBadRecord(batch, answer.namedRecords());
            case CORRUPT_OR_BAD_RECORD ->
                ++batch.corruptAnswers < CORRUPT_ANSWERS_TO_BLAME_A_RECORD && mayRetry(batch)
                        ? retry(batch, Verdict.RESEND)
                        : onBadRecord(batch, answer.namedRecords());
            case BAD_SEQUENCE -> onBadSequence(batch, answer);
        };
    }

    private Verdict onBadRecord(B batch, int namedRecords) {
        if (batch.recordCount() == 1 || namedRecords >= batch.recordCount() || rules.mode() == Mode.TRANSACTIONAL) {
            return failForContents(batch);
        }
        // Under the gapless guarantee the records behind a bad one must fail too, so it is found by splitting.
        return namedRecords > 0 && !rules.gapless() ? Verdict.DROP_NAMED_RECORDS : Verdict.BISECT;
    }

    private Verdict failForContents(B batch) {
        batch.refusedForContents = true;
        return fail(batch, Verdict.FAIL);
    }

    private Verdict onBadSequence(B batch, Answer answer) {
        if (rules.mode() == Mode.PLAIN || needsAbort()) {
            return fail(batch, Verdict.FAIL);
        }
        if (!isOldestUnsettled(batch)) {
            return Verdict.RESEND_IN_TURN;
        }
        if (rules.mode() == Mode.TRANSACTIONAL && !wasForgottenThroughRetention(answer)) {
            return fail(batch, Verdict.FAIL);
        }
        boolean expected = numbering.standing == Standing.GAPPED;
        numbering.standing = Standing.REFUSED;
        return expected ? Verdict.RESEND_IN_TURN : retry(batch, Verdict.RESEND);
    }

    /** Whether the broker has refused the numbers of every batch in doubt. */
    boolean noneIsRecognised() {
        return batches.stream().allMatch(batch -> batch.isSettled() || !batch.isInDoubt() || batch.unrecognised);
    }

    /** Ends all doubt, so that every unsettled batch goes under a new epoch. */
    void abandonNumbers() {
        batches.forEach(BatchDescriptor::resolveDoubt);
        numbering.onGap(rules.mode());
    }

    /** Settles a batch that is known to be written, unless it is settled already. */
    void markWritten(B batch) {
        if (!batch.isSettled()) {
            settle(batch);
            batch.acknowledged = true;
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
        markWritten(batch);
        numbering.onAcknowledged(answer.error() == ErrorCode.NONE ? answer.baseOffset() : -1, batch.recordCount());
        return Verdict.ACKNOWLEDGE;
    }

    boolean mayRetry(B batch) {
        return batch.failedAttempts < rules.retries();
    }

    Verdict retry(B batch, Verdict how) {
        return batch.failedAttempts++ < rules.retries() ? how : abandon(batch, Verdict.OUT_OF_RETRIES);
    }

    /** Fails a batch that a broker could still take, if an old attempt arrived. */
    Verdict abandon(B batch, Verdict how) {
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
        if (inFlight == 0 || inFlight >= rules.maxInFlight()) {
            return inFlight == 0;
        }
        // A split can push a batch in doubt beyond the fifth place. If it arrived late, the broker would forget ours.
        boolean oneByOne = rules.gapless()
                || (sequenced && (numbering.standing != Standing.CONFIRMED || anyInDoubtFrom(BROKER_MEMORY_BATCHES)));
        return !oneByOne && mayFollowAllInFlight(position);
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

    boolean isOldestUnsettled(B batch) {
        for (B held : batches) {
            if (!held.isSettled()) {
                return held.equals(batch);
            }
        }
        return false;
    }
}
