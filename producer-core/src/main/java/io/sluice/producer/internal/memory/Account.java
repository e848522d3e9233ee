package io.sluice.producer.internal.memory;

import org.jspecify.annotations.Nullable;

/** What one partition, or one topic's unassigned records, holds of the buffer. The {@link MemoryBudget} guards it. */
public final class Account {
    AccountGroup group;
    long heldBytes;

    /** What {@code sendPaced} has borrowed, and the budget has not covered yet. */
    long owedBytes;

    @Nullable
    Waiter newestLoan;

    /** Whether its last acknowledgement came while stalled partitions held most of the buffer. */
    boolean acknowledgedDuringStall;

    /** Whether its records reach the spool, but do not leave it. */
    boolean isStalledInSpool;

    /** It shows whether these are records with no partition, even while the account is in another group. */
    final AccountGroup firstGroup;

    public Account(AccountGroup group) {
        this.firstGroup = group;
        this.group = group;
    }
}
