package io.sluice.idempotence.internal.sequence;

import io.sluice.idempotence.internal.sequence.BatchDescriptor.State;
import io.sluice.idempotence.internal.sequence.SequencingRules.Mode;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides, for one partition, which batch goes next, under which numbers, and what becomes of it afterwards. It holds
 * each batch from the moment it leaves the accumulator until it and all before it have an outcome. Sender thread only.
 */
public final class PartitionSequencer<B extends BatchDescriptor> {
    /** A broker recognises a retry only among the last five batches that it took from a producer. */
    private static final int BROKER_MEMORY_BATCHES = 5;

    /** How our sequence numbers stand with the broker's. */
    private enum Chain {
        /** Nothing is acknowledged under this epoch. A broker with no state takes any sequence, so go one by one. */
        UNPROVEN,
        /** The broker checks every batch against the one before, so batches can be pipelined. */
        PROVEN,
        /** Some numbers may never be written. Batches go on under the old ones only to resolve doubt. */
        GAPPED,
        /** The broker has refused our oldest batch's numbers. Only batches in doubt are still sent under them. */
        BROKEN
    }

    private final SequencingRules rules;
    private final List<B> batches = new ArrayList<>(1);
    private final Numbering numbering = new Numbering();
    private Chain chain = Chain.UNPROVEN;
    private int inFlight;
    private long lastAcknowledgedOffset = -1;

    public PartitionSequencer(SequencingRules rules) {
        this.rules = rules;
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
        for (B batch : batches) {
            if (batch.state == State.WAITING) {
                return false;
            }
        }
        return true;
    }

    /** Whether a batch that is admitted now would be the next to go, and could go at once. */
    public boolean hasRoom() {
        startOverIfDue();
        return mayNumber() && mayGo(firstWaiting()) && firstWaiting() == batches.size();
    }

    public void admit(B batch) {
        batches.add(batch);
    }

    /** Returns the held batch that may be sent now, if there is one. */
    public @Nullable B next() {
        startOverIfDue();
        int position = firstWaiting();
        if (position == batches.size() || !mayGo(position)) {
            return null;
        }
        B batch = batches.get(position);
        return mayNumber() || firstInDoubtFrom(position) < batches.size() ? batch : null;
    }

    /** Numbers the batch that {@link #next} returned, unless it has its numbers, and counts it as in flight. */
    public void onSending(B batch) {
        assert batch.state == State.WAITING : "sent twice";
        if (rules.mode() != Mode.PLAIN && !batch.isNumbered()) {
            numbering.number(batch);
        }
        batch.state = State.IN_FLIGHT;
        batch.attempts++;
        inFlight++;
    }

    /** Judges an attempt whose connection was lost or timed out. */
    public Verdict onUnanswered(B batch, boolean anyByteSent) {
        if (!land(batch)) {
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
        if (!land(batch)) {
            return Verdict.IGNORE;
        }
        if (answer.kind() != Answer.Kind.WRITTEN && !answer.provesNothingWritten()) {
            batch.doubt();
        }
        return switch (answer.kind()) {
            case WRITTEN -> acknowledge(batch, answer.baseOffset());
            case PASSING -> retry(batch, Verdict.RESEND);
            case WRONG_LEADER -> retry(batch, Verdict.REFRESH_AND_RESEND);
            case TOO_LARGE -> maySplit(batch) ? Verdict.SPLIT : fail(batch, Verdict.FAIL);
            case BAD_RECORD -> onBadRecord(batch, answer.namedRecords());
            case BAD_SEQUENCE -> onBadSequence(batch, answer);
            case FINAL -> fail(batch, Verdict.FAIL);
            case FATAL -> fail(batch, Verdict.FAIL_PRODUCER);
        };
    }

    /** Whether the batch's contents may be rearranged. A broker would take any change to a written batch for news. */
    public boolean maySplit(B batch) {
        return !batch.isInDoubt() && batch.recordCount() > 1;
    }

    /** Puts {@code parts}, which hold the same records or fewer, in the place and the sequence range of a batch. */
    public void replace(B batch, List<B> parts) {
        assert batch.state == State.WAITING && !batch.isInDoubt() : "only a batch never in doubt may change";
        int sequence = batch.baseSequence();
        for (B part : parts) {
            part.attempts = batch.attempts;
            part.failedAttempts = batch.failedAttempts;
            if (batch.isNumbered()) {
                sequence = part.number(batch.producerId(), sequence);
            }
        }
        int position = batches.indexOf(batch);
        batches.remove(position);
        batches.addAll(position, parts);
        if (batch.isNumbered() && sequence != batch.sequenceAfter()) {
            noteGap();
        }
    }

    /** Settles a batch without waiting for the broker any longer. If it is in flight, that puts it in doubt. */
    public void giveUp(B batch) {
        if (batch.isInFlight()) {
            batch.doubt();
        }
        if (!batch.isSettled()) {
            fail(batch, Verdict.FAIL);
        }
    }

    /** Says that the broker has lost this partition's log, and with it our numbers. */
    public void onLogReplaced() {
        if (rules.mode() == Mode.IDEMPOTENT && numbering.hasProducerId()) {
            noteGap();
        }
    }

    /** Removes the settled batches that no unsettled one precedes, so that outcomes are reported in order. */
    public List<B> takeSettled() {
        int count = 0;
        while (count < batches.size() && batches.get(count).isSettled()) {
            count++;
        }
        List<B> settled = new ArrayList<>(batches.subList(0, count));
        batches.subList(0, count).clear();
        return settled;
    }

    private Verdict onBadRecord(B batch, int namedRecords) {
        if (!maySplit(batch) || namedRecords >= batch.recordCount() || rules.mode() == Mode.TRANSACTIONAL) {
            return fail(batch, Verdict.FAIL);
        }
        // Bisecting finds the first bad record, after which a gapless partition writes nothing.
        return namedRecords == 0 || rules.gapless() ? Verdict.SPLIT : Verdict.DROP_NAMED_RECORDS;
    }

    private Verdict onBadSequence(B batch, Answer answer) {
        if (rules.mode() == Mode.PLAIN || needsAbort()) {
            return fail(batch, Verdict.FAIL);
        }
        if (batch.isInDoubt() && (chain == Chain.BROKEN || isOldestUnsettled(batch))) {
            // The broker will never take these numbers, and new ones could write the records twice.
            return fail(batch, Verdict.FAIL);
        }
        if (!isOldestUnsettled(batch)) {
            return Verdict.RESEND_IN_TURN;
        }
        if (rules.mode() == Mode.TRANSACTIONAL && !wasForgottenThroughRetention(answer)) {
            return fail(batch, Verdict.FAIL);
        }
        boolean expected = chain == Chain.GAPPED;
        chain = Chain.BROKEN;
        return expected ? Verdict.RESEND_IN_TURN : retry(batch, Verdict.RESEND);
    }

    /** Whether a failure in a transaction has left numbers that only the next epoch can mend. */
    private boolean needsAbort() {
        return rules.mode() == Mode.TRANSACTIONAL && chain == Chain.GAPPED;
    }

    /** Brokers up to 2.4 forget a producer when its last record is deleted, and then want sequence zero. */
    private boolean wasForgottenThroughRetention(Answer answer) {
        return answer.error() == ErrorCode.UNKNOWN_PRODUCER_ID && answer.logStartOffset() > lastAcknowledgedOffset;
    }

    private Verdict acknowledge(B batch, long baseOffset) {
        batch.state = State.SETTLED;
        lastAcknowledgedOffset = Math.max(lastAcknowledgedOffset, baseOffset + batch.recordCount() - 1);
        if (chain == Chain.UNPROVEN) {
            chain = Chain.PROVEN;
        }
        return Verdict.ACKNOWLEDGE;
    }

    private Verdict retry(B batch, Verdict how) {
        return batch.failedAttempts++ < rules.retries() ? how : fail(batch, Verdict.OUT_OF_RETRIES);
    }

    private Verdict fail(B batch, Verdict how) {
        batch.state = State.SETTLED;
        if (batch.isNumbered()) {
            noteGap();
        }
        return how;
    }

    private void noteGap() {
        if (chain != Chain.BROKEN || rules.mode() == Mode.TRANSACTIONAL) {
            chain = Chain.GAPPED;
        }
    }

    /** Ends an attempt, and returns whether its batch still needs a verdict. */
    private boolean land(B batch) {
        inFlight--;
        if (batch.isSettled()) {
            return false;
        }
        batch.state = State.WAITING;
        return true;
    }

    /** Goes back to sequence zero if that is called for, and no batch that we hold can be in the log. */
    private void startOverIfDue() {
        if (!isStartOverDue() || inFlight > 0 || firstInDoubtFrom(0) < batches.size()) {
            return;
        }
        ProducerId issued = rules.ids().current();
        if (rules.mode() == Mode.TRANSACTIONAL && issued != null) {
            numbering.startAt(issued, 0);
        } else if (!numbering.startNewEpoch(rules.ids())) {
            return;
        }
        chain = Chain.UNPROVEN;
        for (B batch : batches) {
            if (!batch.isSettled()) {
                batch.forgetNumbers();
            }
        }
    }

    private boolean isStartOverDue() {
        return switch (rules.mode()) {
            case PLAIN -> false;
            case IDEMPOTENT -> !numbering.hasProducerId() || chain == Chain.GAPPED || chain == Chain.BROKEN;
            case TRANSACTIONAL -> !numbering.isUnder(rules.ids().current()) || chain == Chain.BROKEN;
        };
    }

    private boolean mayNumber() {
        return !isStartOverDue() && chain != Chain.GAPPED;
    }

    private int firstWaiting() {
        int position = 0;
        while (position < batches.size() && !isWaitingItsTurn(batches.get(position))) {
            position++;
        }
        return position;
    }

    private boolean isWaitingItsTurn(B batch) {
        return batch.state == State.WAITING && (chain != Chain.BROKEN || batch.isInDoubt());
    }

    private boolean mayGo(int position) {
        boolean sequenced = rules.mode() != Mode.PLAIN;
        if (sequenced && position >= BROKER_MEMORY_BATCHES && chain != Chain.BROKEN) {
            return false;
        }
        boolean oneByOne = rules.gapless() || (sequenced && chain != Chain.PROVEN);
        // A retry waits for the answers to the batches behind it, or it would be overtaken by their retries.
        return inFlight < (oneByOne ? 1 : rules.maxInFlight()) && inFlightBefore(position) == inFlight;
    }

    private int inFlightBefore(int position) {
        int count = 0;
        for (int i = 0; i < position; i++) {
            count += batches.get(i).isInFlight() ? 1 : 0;
        }
        return count;
    }

    private int firstInDoubtFrom(int start) {
        int position = start;
        while (position < batches.size()
                && (batches.get(position).isSettled() || !batches.get(position).isInDoubt())) {
            position++;
        }
        return position;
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
