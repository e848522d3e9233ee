package io.sluice.idempotence.internal.sequence;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** All that a {@link PartitionSequencer} knows of a batch. Only the sequencer changes it. Sender thread only. */
public abstract class BatchDescriptor {
    private static final int UNNUMBERED = -1;

    enum State {
        WAITING,
        IN_FLIGHT,
        SETTLED
    }

    State state = State.WAITING;
    int attempts;
    int failedAttempts;
    int corruptAnswers;

    /** Whether nothing may follow the present attempt until it is answered. */
    boolean goesAlone;

    /** Whether the broker has refused its numbers, and its doubt now turns on the answers to the batches behind it. */
    boolean unrecognised;

    boolean acknowledged;

    /** Whether it failed for its size or a record, which a broker checks before it appends. */
    boolean refusedForContents;

    boolean isRunningOutOfTime;

    private ProducerId producerId = ProducerId.NONE;
    private int baseSequence = UNNUMBERED;
    private int sequenceAfter;
    private @Nullable Doubt ownDoubt;
    private @Nullable Doubt inheritedDoubt;
    private boolean everInDoubt;

    public abstract int recordCount();

    public final ProducerId producerId() {
        return producerId;
    }

    public final int baseSequence() {
        return baseSequence;
    }

    /** Whether an attempt with these records may be in the log, as far as we know now. */
    public final boolean isInDoubt() {
        return hasOwnDoubt() || inheritsDoubt();
    }

    /** Whether that was ever so, which is what a failure reports. */
    public final boolean wasEverInDoubt() {
        return everInDoubt;
    }

    public final int attempts() {
        return attempts;
    }

    public final boolean isInFlight() {
        return state == State.IN_FLIGHT;
    }

    public final boolean isSettled() {
        return state == State.SETTLED;
    }

    /** Says, before an attempt, whether half of its {@code delivery.timeout.ms} has passed. */
    public final void setRunningOutOfTime(boolean value) {
        isRunningOutOfTime = value;
    }

    public final boolean isAcknowledged() {
        return acknowledged;
    }

    public final boolean isNumbered() {
        return baseSequence != UNNUMBERED;
    }

    final boolean hasOwnDoubt() {
        return ownDoubt != null;
    }

    /** Whether it is a part of a batch that may have been written whole. */
    public final boolean inheritsDoubt() {
        return inheritedDoubt != null && inheritedDoubt.remains();
    }

    /** Whether both are parts of one batch that may have been written whole. */
    public final boolean sharesDoubtWith(BatchDescriptor other) {
        return inheritsDoubt() && Objects.equals(inheritedDoubt, other.inheritedDoubt);
    }

    final void doubt() {
        everInDoubt = true;
        if (ownDoubt == null) {
            ownDoubt = new Doubt(inheritedDoubt);
        }
    }

    final void resolveDoubt() {
        ownDoubt = null;
        inheritedDoubt = null;
        unrecognised = false;
    }

    /** A broker that takes a part has not taken the whole, and from now on would refuse it. */
    final void resolveInheritedDoubt() {
        if (inheritedDoubt != null) {
            inheritedDoubt.resolve();
        }
    }

    final void inheritFrom(BatchDescriptor whole) {
        attempts = whole.attempts;
        failedAttempts = whole.failedAttempts;
        corruptAnswers = whole.corruptAnswers;
        everInDoubt = whole.everInDoubt;
        inheritedDoubt = whole.ownDoubt != null ? whole.ownDoubt : whole.inheritedDoubt;
    }

    /** Takes the sequence numbers from {@code first} on, and returns the one after them. */
    final int number(ProducerId id, int first) {
        assert !hasOwnDoubt() : "a batch in doubt keeps its numbers";
        producerId = id;
        baseSequence = first;
        sequenceAfter = (first + recordCount()) & Integer.MAX_VALUE; // Kafka wraps to zero
        return sequenceAfter;
    }

    final int sequenceAfter() {
        return sequenceAfter;
    }

    final void forgetNumbers() {
        assert !isInDoubt() : "a batch in doubt keeps its numbers";
        producerId = ProducerId.NONE;
        baseSequence = UNNUMBERED;
    }
}
