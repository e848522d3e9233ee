package io.sluice.producer.internal.memory;

import java.util.ArrayList;
import java.util.List;

/** Accounts that tend to stall together, such as those of one leader. The {@link MemoryBudget} guards it. */
public final class AccountGroup {
    /** They are served in the order in which they came. */
    final List<Waiter> waiters = new ArrayList<>(0);

    long heldBytes;

    /** Whether a waiting thread has been served and has yet to run. */
    boolean isWaking;
}
