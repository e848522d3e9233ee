package io.sluice.idempotence.internal.sequence;

/** A run of a partition's spooled records, and the numbers under which they travel as one batch. Sender thread only. */
public final class NumberedRange {
    enum State {
        WAITING,
        IN_FLIGHT,
        /** In doubt, and the broker does not know its numbers. That may be because it has a later range too. */
        UNRECOGNISED,
        WRITTEN,
        /** Its numbers are given up. Its records get others, in other ranges. */
        DROPPED
    }

    State state = State.WAITING;
    long first;
    int records;
    long baseOffset = -1;
    boolean isProbed;
    boolean isInDoubt;

    /** Whether a probe's answer could be about an earlier probe, and so prove nothing. */
    boolean forbidsProbe;

    /** Whether it is unrecognised because the broker objects to its records, which makes it unlikely to be written. */
    boolean isRefusedForContents;

    /** Whether a follower could take over without it, as of its latest attempt. */
    boolean hasFollowers;

    boolean isCountedAsDuplicate;
    int corruptAnswers;

    /** Whether some of its records, or all, cannot be read any more. */
    boolean isDamaged;

    boolean isWhollyLost;

    /** It may be sent once the sequencer's revision of this number is stored. */
    long revision;

    private final ProducerId producerId;
    private final int sequence;

    NumberedRange(long first, int records, ProducerId producerId, int sequence) {
        this.first = first;
        this.records = records;
        this.producerId = producerId;
        this.sequence = sequence;
    }

    /** The position of its first record in the spool. */
    public long first() {
        return first;
    }

    public int records() {
        return records;
    }

    /** Whether only the first record is sent, to learn whether the broker has them all. */
    public boolean isProbed() {
        return isProbed;
    }

    public int recordsToSend() {
        return isProbed ? 1 : records;
    }

    public ProducerId producerId() {
        return producerId;
    }

    public int sequence() {
        return sequence;
    }

    long end() {
        return first + records;
    }
}
