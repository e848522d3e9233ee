package io.sluice.idempotence.internal.sequence;

import io.sluice.idempotence.internal.sequence.NumberedRange.State;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Decides, for one partition of a spool, which records go next and under which numbers. Sender thread only.
 *
 * <p>It shares {@link Answer} with {@link PartitionSequencer}, and no more, because their rules part where it matters. That
 * one may fail a batch in doubt, and keeps in memory which parts it has tried. This one never gives a record up, and all that
 * it knows must fit a small cursor that is stored before each send, so that the next process can go on from any moment.
 *
 * <p>Only the oldest range's refusal counts, as the others depend on it. To send its records in other batches, the
 * sequencer <i>rewinds</i>: it drops all numbers and starts a new epoch. That is safe once the oldest range is known not
 * to be written, because the gap that it leaves keeps the later ones out for good.
 *
 * <p>A broker checks sizes and records before it looks for duplicates, so refusing a range in doubt proves nothing. Such
 * a range is <i>probed</i>: its first good record is sent alone, under the range's first sequence number. The broker takes
 * that only if the range was never written, and otherwise finds it out of order. A refusal does not wait for followers, as
 * an acknowledgement does, so it shows that the range is safe only in a partition that has none.
 *
 * <p>A broker that has restarted recognises only a producer's last batch. So when it finds a range in doubt out of order, the
 * later ones are asked about too: if it has one of those, just where the others would end, it has them all.
 *
 * @param <E> what describes a broker's reason to refuse a record
 */
public final class RangeSequencer<E> {
    /** What an attempt's outcome means for the partition. */
    public enum Reaction {
        /** The records are in the log. */
        ACKNOWLEDGED,
        /** Nothing is wrong that waiting would mend. */
        GO_ON,
        BACK_OFF,
        /** As {@link #BACK_OFF}, and the leader may have moved. */
        REFRESH_AND_BACK_OFF
    }

    private final ProducerIdSource ids;
    private final int maxInFlight;
    private final List<NumberedRange> ranges = new ArrayList<>(1);
    private final NavigableMap<Long, E> refused = new TreeMap<>();
    private long settled;
    private long nextOffset;
    private int inFlight;

    private @Nullable ProducerId producerId;
    private int nextSequence;
    private boolean needsNewEpoch = true;

    /** Whether the broker is known to check each batch against the one before, so that several can be in flight. */
    private boolean isProven;

    private boolean mayHaveGap;
    private long revision;
    private long storedRevision;

    /** Up to {@link #limitEnd}, ranges have at most this many records: a bad one is being looked for. */
    private int limitRecords;

    private long limitEnd;
    private long holeStart;
    private long holeEnd;

    /** Records before this position lost their numbers while they were in doubt. */
    private long doubtEnd;

    private long possibleDuplicates;

    public RangeSequencer(ProducerIdSource ids, int maxInFlight, long settled, long nextOffset, boolean mayHaveGap) {
        this.ids = ids;
        this.maxInFlight = maxInFlight;
        this.settled = settled;
        this.nextOffset = nextOffset;
        this.mayHaveGap = mayHaveGap;
    }

    /**
     * Takes over the next range that an earlier process had numbered. Nothing new is ever numbered under its id, since a
     * copy of the directory would use the same numbers for other records.
     *
     * @param mayBeStale whether that process may have got further than it stored
     */
    public void adopt(int records, ProducerId id, int sequence, boolean isProbed, boolean mayBeStale) {
        NumberedRange range = new NumberedRange(nextPosition(), records, id, sequence);
        range.isInDoubt = true;
        range.isProbed = isProbed;
        range.forbidsProbe = isProbed || mayBeStale;
        mayHaveGap |= mayBeStale;
        ranges.add(range);
    }

    /** The records before this position need nothing more. */
    public long settled() {
        return settled;
    }

    /** The ranges that have numbers, one after another from {@link #settled} on. Read only. */
    public List<NumberedRange> ranges() {
        return ranges;
    }

    /** The lowest offset that the oldest range can have in the log. */
    public long nextOffset() {
        return nextOffset;
    }

    /** Whether the broker may lack sequence numbers before the oldest range. */
    public boolean mayHaveGap() {
        return mayHaveGap;
    }

    /** Rises whenever any of the four above changes. */
    public long revision() {
        return revision;
    }

    public void onStored(long stored) {
        storedRevision = Math.max(storedRevision, stored);
    }

    public int inFlight() {
        return inFlight;
    }

    /** How many more records may end up in the log twice, since this was last called. */
    public long takePossibleDuplicates() {
        long records = possibleDuplicates;
        possibleDuplicates = 0;
        return records;
    }

    /** The position of the first record without numbers. */
    public long nextPosition() {
        return ranges.isEmpty() ? settled : ranges.get(ranges.size() - 1).end();
    }

    /** Whether a range could be admitted now, but for a producer id. */
    public boolean hasRoom() {
        if (!isNextSendable()) return false;
        if (ranges.isEmpty()) return inFlight == 0;
        return !needsNewEpoch && isProven && ranges.size() < maxInFlight;
    }

    /** Whether batches are going through one after another, so that the next will soon be wanted. */
    public boolean isFlowing() {
        return isProven && !needsNewEpoch && isNextSendable();
    }

    /** Whether the next range can have numbers. If not, it asks for another producer id. */
    public boolean hasNumbers() {
        ProducerId issued = ids.current();
        if (!needsNewEpoch) return true;
        if (issued != null
                && producerId != null
                && producerId.id() == issued.id()
                && producerId.epoch() == Short.MAX_VALUE) {
            ids.retire(issued.id());
            return false;
        }
        return issued != null;
    }

    /** The most records that the next range may have. */
    public int maxRecords() {
        long next = nextPosition();
        Long nextRefused = refused.higherKey(next);
        long records = nextRefused == null ? Integer.MAX_VALUE : nextRefused - next;
        return (int) Math.min(records, next < limitEnd ? limitRecords : Integer.MAX_VALUE);
    }

    /** Numbers the next records. It takes {@link #hasRoom} and {@link #hasNumbers}. */
    public NumberedRange admit(int records) {
        if (needsNewEpoch) startNewEpoch();
        NumberedRange range =
                new NumberedRange(nextPosition(), records, Objects.requireNonNull(producerId), nextSequence);
        nextSequence = (nextSequence + records) & Integer.MAX_VALUE; // Kafka wraps to zero
        range.revision = ++revision;
        ranges.add(range);
        return range;
    }

    /** The range whose turn it is, though its numbers may not be stored yet. */
    public @Nullable NumberedRange next() {
        int inFlightBefore = 0;
        for (NumberedRange range : ranges) {
            if (range.state == State.IN_FLIGHT) inFlightBefore++;
            if (range.state != State.WAITING) continue;
            // A retry waits for the answers to the ranges behind it, or it would be overtaken by their retries.
            boolean mayGo = inFlight == inFlightBefore && (inFlight == 0 || (isProven && !needsNewEpoch));
            return mayGo && !range.isDamaged && !(range.first == settled && refused.containsKey(settled))
                    ? range
                    : null;
        }
        return null;
    }

    public boolean isStored(NumberedRange range) {
        return range.revision <= storedRevision;
    }

    /** Counts the range that {@link #next} returned as in flight. */
    public void onSending(NumberedRange range, boolean mayBeForgotten, boolean hasFollowers) {
        assert range.state == State.WAITING && isStored(range) : "sent out of turn";
        if (mayBeForgotten) {
            isProven = false;
            if (range.isInDoubt) countAsDuplicate(range);
        }
        range.hasFollowers = hasFollowers;
        range.state = State.IN_FLIGHT;
        inFlight++;
    }

    /** Says that the broker may have no state for this producer any more. */
    public void onLogReplaced() {
        isProven = false;
        mayHaveGap = true;
        nextOffset = 0;
        revision++;
    }

    /** Says that the id in use is another cluster's. */
    public void onClusterReplaced() {
        onLogReplaced();
        needsNewEpoch = true;
    }

    public void onUnanswered(NumberedRange range, boolean anyByteSent) {
        if (land(range) && anyByteSent) doubt(range);
        tidy();
    }

    /**
     * Judges an attempt that the broker answered.
     *
     * @param cause why it was refused; null if it was not
     * @param named the records that the broker named as bad, by their index in the batch
     */
    public Reaction onAnswer(NumberedRange range, Answer answer, @Nullable E cause, Map<Integer, E> named) {
        Reaction reaction = Reaction.GO_ON;
        if (land(range)) {
            if (answer.leavesDoubt()) doubt(range);
            reaction = cause == null ? onWritten(range, answer.baseOffset()) : judge(range, answer, cause, named);
        } else if (answer.kind() == Answer.Kind.WRITTEN) {
            countAsDuplicate(range); // a broker that had forgotten us took it in spite of the gap
        }
        tidy();
        return reaction;
    }

    /** Says that the records from {@link #nextPosition} up to here cannot be read. */
    public void onHole(long end) {
        holeStart = nextPosition();
        holeEnd = end;
        tidy();
    }

    /** Says that some of a waiting range's records cannot be read. */
    public void onLost(NumberedRange range, boolean wholly) {
        range.isDamaged = true;
        range.isWhollyLost = wholly;
        tidy();
    }

    public boolean hasRefusedHead() {
        return inFlight == 0 && !refused.isEmpty() && refused.containsKey(settled);
    }

    /** The reasons of the oldest records, as far as each is refused for good. They belong in the dead-letter file. */
    public List<E> refusedAtHead() {
        if (!hasRefusedHead()) return List.of();
        List<E> causes = new ArrayList<>();
        long end = ranges.isEmpty() ? Long.MAX_VALUE : ranges.get(0).end();
        for (long position = settled; position < end && refused.containsKey(position); position++) {
            causes.add(refused.get(position));
        }
        return causes;
    }

    /** Whether the oldest record may be in the log. */
    public boolean isHeadInDoubt() {
        return settled < doubtEnd || (!ranges.isEmpty() && ranges.get(0).isInDoubt);
    }

    /** Says that the oldest records, up to this position, are in the dead-letter file or lost. */
    public void onBuried(long end) {
        if (end <= settled) return;
        if (!ranges.isEmpty() && end > ranges.get(0).end()) rewind();
        if (!ranges.isEmpty()) {
            NumberedRange head = ranges.get(0);
            head.records = (int) (head.end() - end);
            head.first = end;
            head.revision = revision + 1;
            if (head.records == 0) leaveGap();
        }
        settle(end);
        tidy();
    }

    private boolean isNextSendable() {
        long next = nextPosition();
        return !(next == holeStart && next < holeEnd) && (refused.isEmpty() || !refused.containsKey(next));
    }

    private Reaction judge(NumberedRange range, Answer answer, E cause, Map<Integer, E> named) {
        boolean isOldest = range.equals(ranges.get(0));
        boolean isRefused = switch (answer.kind()) {
            case TOO_LARGE, BAD_RECORD, CORRUPT_OR_BAD_RECORD, BAD_SEQUENCE -> true;
            case WRITTEN, DUPLICATE, RETRIABLE, WRONG_LEADER, FAILS_BATCH, FAILS_PRODUCER -> false;
        };
        if (isRefused && ranges.get(0).state == State.UNRECOGNISED && range.equals(firstWaiting())) {
            range.isRefusedForContents = answer.kind() != Answer.Kind.BAD_SEQUENCE;
            return onUnrecognised(range);
        }
        return switch (answer.kind()) {
            case WRITTEN -> onWritten(range, answer.baseOffset());
            case DUPLICATE -> {
                if (range.isProbed) yield range.forbidsProbe ? onProbePassed(range) : onUnrecognised(range);
                if (range.isInDoubt) yield onWritten(range, -1);
                yield isOldest ? onBadSequence(range, answer) : Reaction.GO_ON; // another batch has had its numbers
            }
            case RETRIABLE -> Reaction.BACK_OFF;
            case TOO_LARGE, BAD_RECORD -> isOldest ? onRefused(range, cause, named) : Reaction.GO_ON;
            case CORRUPT_OR_BAD_RECORD -> {
                // Damage on the way is unlikely to strike twice.
                if (range.recordsToSend() == 1 && range.corruptAnswers++ == 0) yield Reaction.BACK_OFF;
                yield isOldest ? onRefused(range, cause, named) : Reaction.GO_ON;
            }
            case BAD_SEQUENCE -> isOldest ? onBadSequence(range, answer) : Reaction.GO_ON;
            case WRONG_LEADER, FAILS_BATCH, FAILS_PRODUCER -> {
                // An operator can mend anything else, such as a missing permission.
                if (answer.error() != ErrorCode.INVALID_TOPIC_EXCEPTION || !isOldest) {
                    yield Reaction.REFRESH_AND_BACK_OFF;
                }
                for (long position = range.first; position < range.end(); position++) refused.put(position, cause);
                yield onRefused(range, cause, Map.of(0, cause));
            }
        };
    }

    private Reaction onWritten(NumberedRange range, long baseOffset) {
        if (range.isProbed) {
            long end = range.first + 1;
            ranges.forEach(unwritten -> unwritten.isInDoubt = false);
            rewind();
            settle(end);
        } else {
            range.state = State.WRITTEN;
            range.baseOffset = baseOffset;
            isProven = true;
            if (range.equals(ranges.get(0))) {
                mayHaveGap = false;
            } else if (ranges.get(0).state != State.UNRECOGNISED) {
                mayHaveGap = true; // it has got past a range that failed, as it would at a broker that has forgotten us
                revision++;
            }
        }
        return Reaction.ACKNOWLEDGED;
    }

    private Reaction onRefused(NumberedRange range, E cause, Map<Integer, E> named) {
        if (range.recordsToSend() == 1) {
            refused.put(range.first, named.getOrDefault(0, cause));
        } else if (named.isEmpty()) {
            limitRecords = range.records / 2;
            limitEnd = range.end();
        } else {
            named.forEach((index, reason) -> refused.put(range.first + index, reason));
        }
        needsNewEpoch = true;
        if (!range.isInDoubt || (range.records > 1 && range.forbidsProbe)) {
            rewind();
        } else if (range.records > 1 && !range.isProbed) {
            range.isProbed = true;
            range.revision = ++revision;
        }
        return Reaction.GO_ON;
    }

    private Reaction onBadSequence(NumberedRange range, Answer answer) {
        if (range.isInDoubt && answer.error() == ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER) return onUnrecognised(range);
        rewind();
        return Reaction.BACK_OFF;
    }

    /** The broker has the probe's record, and does not say whether from this probe or from the whole range. */
    private Reaction onProbePassed(NumberedRange range) {
        long end = range.first + 1;
        rewind();
        settle(end);
        return Reaction.ACKNOWLEDGED;
    }

    private Reaction onUnrecognised(NumberedRange range) {
        range.state = State.UNRECOGNISED;
        needsNewEpoch = true;
        return Reaction.GO_ON;
    }

    /** Decides about the oldest range by what the broker said of the later ones. Returns false if one is yet to be asked about. */
    private boolean judgeUnrecognised() {
        NumberedRange head = ranges.get(0);
        // With no later range written it would be the broker's last, and so recognised, unless it was only probed.
        boolean isWritten = head.isProbed && !mayHaveGap && !head.hasFollowers;
        for (NumberedRange later : ranges) {
            if (later.state == State.WAITING && later.isDamaged) later.state = State.UNRECOGNISED;
            if (later.state == State.WAITING && later.isInDoubt) return false;
            if (later.state != State.WRITTEN) continue;
            // A broker that has forgotten us takes a batch in spite of a gap, and other writers can fill that gap. So
            // nothing short of an exact fit will do.
            isWritten = !mayHaveGap
                    && ranges.subList(0, ranges.indexOf(later)).stream()
                            .noneMatch(before -> before.isRefusedForContents)
                    && later.baseOffset == nextOffset + later.first - head.first;
            break;
        }
        if (isWritten) head.state = State.WRITTEN;
        else rewind();
        return true;
    }

    private @Nullable NumberedRange firstWaiting() {
        return ranges.stream()
                .filter(range -> range.state == State.WAITING)
                .findFirst()
                .orElse(null);
    }

    /** Drops all numbers. If the oldest range is in doubt, that prefers a duplicate to a loss. */
    private void rewind() {
        boolean isSafe = !ranges.get(0).isInDoubt;
        for (NumberedRange range : ranges) {
            if (range.state == State.WRITTEN || (!isSafe && (range.isInDoubt || range.state == State.IN_FLIGHT))) {
                countAsDuplicate(range);
                doubtEnd = Math.max(doubtEnd, range.end());
            }
            range.state = State.DROPPED;
        }
        ranges.clear();
        needsNewEpoch = true;
        revision++;
    }

    /** Passes over the oldest range without knowing whether it was written. The others keep their numbers. */
    private void leaveGap() {
        ranges.remove(0).state = State.DROPPED;
        mayHaveGap = true;
        needsNewEpoch = true;
    }

    /** Settles whatever has come to the head and needs nothing more. */
    private void tidy() {
        while (!ranges.isEmpty()) {
            NumberedRange head = ranges.get(0);
            if (head.state == State.WRITTEN) {
                if (head.baseOffset >= 0) nextOffset = head.baseOffset;
                nextOffset += head.records;
                settle(ranges.remove(0).end());
            } else if (head.state == State.UNRECOGNISED) {
                if (inFlight > 0 || !judgeUnrecognised()) return;
            } else if (!head.isDamaged || inFlight > 0) {
                return;
            } else if (head.isWhollyLost) {
                leaveGap();
                settle(head.end());
            } else {
                rewind();
            }
        }
        if (holeEnd > settled && holeStart == settled) settle(holeEnd);
    }

    private void settle(long end) {
        settled = end;
        if (!refused.isEmpty()) refused.headMap(end).clear();
        revision++;
    }

    private void startNewEpoch() {
        ProducerId issued = Objects.requireNonNull(ids.current());
        producerId = producerId == null || producerId.id() != issued.id()
                ? issued
                : new ProducerId(issued.id(), (short) (producerId.epoch() + 1));
        nextSequence = 0;
        needsNewEpoch = false;
        isProven = false;
        mayHaveGap = false;
    }

    /** Ends an attempt, and returns whether its range still has its numbers. */
    private boolean land(NumberedRange range) {
        inFlight--;
        if (range.state == State.DROPPED) return false;
        range.state = State.WAITING;
        return true;
    }

    private static void doubt(NumberedRange range) {
        range.isInDoubt = true;
        range.forbidsProbe |= range.isProbed;
    }

    private void countAsDuplicate(NumberedRange range) {
        if (!range.isCountedAsDuplicate) possibleDuplicates += range.records;
        range.isCountedAsDuplicate = true;
    }
}
