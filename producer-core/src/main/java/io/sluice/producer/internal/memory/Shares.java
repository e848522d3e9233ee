package io.sluice.producer.internal.memory;

/**
 * Counts who holds how much of {@code buffer.memory}, and decides who may take more. The {@link MemoryBudget} guards it.
 *
 * <p>Three quarters are open to anyone. The last quarter is a reserve. A group may draw on it only if it would then still
 * hold less than it leaves free, so a broker that stops answering cannot take everything, even before anyone has noticed
 * that it stopped. Partitions that are known to be stalled get none of it. A cluster's only broker has no other to
 * starve, and is kept out of a sixteenth only.
 */
final class Shares {
    /** Enough for a small record, so that a healthy partition can earn an acknowledgement during a stall. */
    private static final int FIRST_RECORD_BYTES = 2048;

    final long capacityBytes;
    final AccountGroup stalled = new AccountGroup();
    final AccountGroup unassigned = new AccountGroup();
    boolean hasOneBroker;

    /** A limit from outside the buffer, which is the room left in a spool. */
    long limitBytes = Long.MAX_VALUE;

    /** A lower limit, which keeps part of that room for partitions that make progress. */
    long stalledLimitBytes = Long.MAX_VALUE;

    boolean isClusterAway;

    /** The size of the last request that {@link #limitBytes} turned away. */
    long lastLimitedBytes;

    private volatile long freeBytes;

    Shares(long capacityBytes) {
        this.capacityBytes = capacityBytes;
        this.freeBytes = capacityBytes;
    }

    /** Any thread may ask. */
    long freeBytes() {
        return freeBytes;
    }

    boolean hasRoom(AccountGroup group, long bytes) {
        long leftBytes = freeBytes - bytes;
        if (capacityBytes - leftBytes > limitBytes) {
            lastLimitedBytes = bytes;
            return false;
        }
        boolean isOnlyBroker = hasOneBroker && !group.equals(stalled) && !group.equals(unassigned);
        if (leftBytes >= capacityBytes / (isOnlyBroker ? 16 : 4)) {
            return true;
        }
        // A record that needs most of the buffer gets it when the buffer is empty.
        return freeBytes == capacityBytes || (!group.equals(stalled) && group.heldBytes + bytes <= leftBytes);
    }

    /** Whether an account must wait although others in its group may go on. */
    boolean isHeldBack(Account account, long bytes) {
        return mustAwaitAcknowledgement(account, bytes) || wouldTakeKeptSpoolRoom(account, bytes);
    }

    /**
     * Records with no partition count as stalled while the cluster answers, since a flood for a misspelt topic would fill
     * the spool before its first batch was stored. One record is let in, or the topic would never be looked up.
     */
    boolean wouldTakeKeptSpoolRoom(Account account, long bytes) {
        boolean mayBeMissing = account.firstGroup.equals(unassigned) && !isClusterAway && account.heldBytes > 0;
        return (account.isStalledInSpool || mayBeMissing) && capacityBytes - freeBytes + bytes > stalledLimitBytes;
    }

    /**
     * Partitions that turn out to be stalled one after another could each take a part of the reserve, until none is left.
     * So while stalled partitions hold most of the buffer, its last eighth is only for those that a broker has
     * acknowledged since then.
     */
    private boolean mustAwaitAcknowledgement(Account account, long bytes) {
        return isMostlyStalled()
                && freeBytes - bytes < capacityBytes / 8
                && !account.acknowledgedDuringStall
                && account.heldBytes + bytes > FIRST_RECORD_BYTES;
    }

    boolean isMostlyStalled() {
        return stalled.heldBytes > capacityBytes / 2;
    }

    /** A negative amount gives memory back. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // the budget's monitor is held
    void charge(Account account, long bytes) {
        account.heldBytes += bytes;
        account.group.heldBytes += bytes;
        freeBytes -= bytes;
    }

    void move(Account account, AccountGroup group) {
        account.group.heldBytes -= account.heldBytes;
        group.heldBytes += account.heldBytes;
        account.group = group;
        account.acknowledgedDuringStall &= !group.equals(stalled);
    }
}
