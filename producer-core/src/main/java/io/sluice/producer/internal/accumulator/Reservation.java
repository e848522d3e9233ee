package io.sluice.producer.internal.accumulator;

import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.memory.MemoryBudget.Account;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The memory that one {@code send} has waited for and not yet spent. A cost is known only under a queue's lock, and no
 * one waits under a lock: so the caller tries to pay, lets go, waits for what it lacked, and tries again.
 */
final class Reservation implements AutoCloseable {
    private final MemoryBudget budget;
    private final boolean overdraws;
    private @Nullable Account account;
    private long paidBytes;
    private long lackedBytes;

    private Reservation(MemoryBudget budget, boolean overdraws) {
        this.budget = budget;
        this.overdraws = overdraws;
    }

    static Reservation empty(MemoryBudget budget) {
        return new Reservation(budget, false);
    }

    /** A purse for parked records, which were charged when they were accepted and cannot be refused now. */
    static Reservation bottomless(MemoryBudget budget) {
        return new Reservation(budget, true);
    }

    boolean tryPay(Account payee, long bytes) {
        if (overdraws) {
            budget.overdraw(payee, bytes);
            return true;
        }
        if (!payee.equals(account)) {
            close();
            account = payee;
        }
        if (!budget.tryReserve(payee, bytes, paidBytes)) {
            lackedBytes = bytes;
            return false;
        }
        paidBytes = 0;
        return true;
    }

    /** Waits for the amount that {@link #tryPay} last failed to find. */
    boolean refill(long timeoutNanos) throws InterruptedException {
        close();
        boolean granted = budget.reserve(Objects.requireNonNull(account), lackedBytes, timeoutNanos);
        paidBytes = granted ? lackedBytes : 0;
        return granted;
    }

    @Override
    public void close() {
        if (account != null && paidBytes > 0) {
            budget.release(account, paidBytes);
            paidBytes = 0;
        }
    }
}
