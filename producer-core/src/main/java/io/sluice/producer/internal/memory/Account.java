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

    public Account(AccountGroup group) {
        this.group = group;
    }
}
