package io.sluice.producer.internal.accumulator;

import io.sluice.producer.internal.memory.Account;
import io.sluice.producer.internal.memory.MemoryBudget;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The memory that one record has reserved and not yet spent. A cost is known only under a queue's lock, and no one waits
 * under a lock: so the caller tries to cover the cost, lets go, waits for what it lacked, and tries again. Closing gives
 * back what was not spent, so a failure between the two leaks nothing.
 */
final class Reservation implements AutoCloseable {
    private final MemoryBudget budget;
    private final boolean overdraws;
    private @Nullable Account account;
    private long reservedBytes;
    private long lackedBytes;

    private Reservation(MemoryBudget budget, boolean overdraws) {
        this.budget = budget;
        this.overdraws = overdraws;
    }

    static Reservation empty(MemoryBudget budget) {
        return new Reservation(budget, false);
    }

    /** One that covers any cost, for unassigned records: they were charged when accepted, and cannot be refused now. */
    static Reservation overdraft(MemoryBudget budget) {
        return new Reservation(budget, true);
    }

    /** Makes this hold exactly so many bytes on an account, if that takes no waiting. */
    boolean tryCover(Account payer, long bytes) {
        if (!payer.equals(account)) {
            close();
            account = payer;
        }
        if (overdraws) {
            budget.overdraw(payer, bytes - reservedBytes);
        } else if (bytes != reservedBytes && !budget.tryReserve(payer, bytes, reservedBytes)) {
            lackedBytes = bytes;
            return false;
        }
        reservedBytes = bytes;
        return true;
    }

    /** Hands what was covered over to whatever now holds that memory, and will release it. */
    void spend() {
        reservedBytes = 0;
    }

    /** Waits for the amount that {@link #tryCover} last failed to find. */
    boolean awaitLacked(long timeoutNanos) throws InterruptedException {
        close();
        boolean granted = budget.reserve(Objects.requireNonNull(account), lackedBytes, timeoutNanos);
        reservedBytes = granted ? lackedBytes : 0;
        return granted;
    }

    /** Borrows that amount instead. Returns the future of its being covered, or null if credit has run out. */
    @Nullable
    CompletableFuture<Void> borrowLacked() {
        close();
        CompletableFuture<Void> covered = budget.borrow(Objects.requireNonNull(account), lackedBytes);
        reservedBytes = covered != null ? lackedBytes : 0;
        return covered;
    }

    @Override
    public void close() {
        if (account != null && reservedBytes > 0) {
            budget.release(account, reservedBytes);
            reservedBytes = 0;
        }
    }
}
