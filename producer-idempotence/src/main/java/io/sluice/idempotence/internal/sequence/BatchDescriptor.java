package io.sluice.idempotence.internal.sequence;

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

    private ProducerId producerId = ProducerId.NONE;
    private int baseSequence = UNNUMBERED;
    private int sequenceAfter;
    private boolean inDoubt;

    public abstract int recordCount();

    public final ProducerId producerId() {
        return producerId;
    }

    public final int baseSequence() {
        return baseSequence;
    }

    /** Whether some attempt may have reached the log. Once true, always true. */
    public final boolean isInDoubt() {
        return inDoubt;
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

    public final boolean isNumbered() {
        return baseSequence != UNNUMBERED;
    }

    final void doubt() {
        inDoubt = true;
    }

    /** Takes the sequence numbers from {@code first} on, and returns the one after them. */
    final int number(ProducerId id, int first) {
        assert !inDoubt : "a batch in doubt keeps its numbers";
        producerId = id;
        baseSequence = first;
        sequenceAfter = (first + recordCount()) & Integer.MAX_VALUE; // Kafka wraps to zero
        return sequenceAfter;
    }

    final int sequenceAfter() {
        return sequenceAfter;
    }

    final void forgetNumbers() {
        assert !inDoubt : "a batch in doubt keeps its numbers";
        producerId = ProducerId.NONE;
        baseSequence = UNNUMBERED;
    }
}
