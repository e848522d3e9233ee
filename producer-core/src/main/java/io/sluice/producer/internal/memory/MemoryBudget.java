package io.sluice.producer.internal.memory;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Hands out {@code buffer.memory}, and keeps the lines of those who wait for it. Each partition draws through an {@link
 * Account}, the accounts of one leader form an {@link AccountGroup}, and {@link Shares} decides who may take more.
 *
 * <p>A group wakes its waiters one at a time, and meanwhile running threads may take what the next in line does not need.
 * If all were served at once, thousands of virtual threads that are not scheduled yet could hold the whole buffer, and
 * the threads that are running would have to queue behind them.
 *
 * <p>A caller that may not wait can borrow. Its loan stands in the line in its place, and is charged when its turn comes.
 * Until then the debt is outside the budget, so it takes nothing from the reserve.
 *
 * <p>The monitor guards all state, that of accounts and groups too. Threads park outside it, so a virtual thread that
 * waits here does not pin its carrier. Releasing allocates nothing, so it cannot fail halfway.
 */
public final class MemoryBudget {
    /** An account's small loans share a place in the line, up to this part of the buffer, so the line stays short. */
    private static final int LOANS_PER_BUFFER = 256;

    private final Shares shares;
    private final Runnable onExhausted;
    private final Map<Integer, AccountGroup> byLeader = new HashMap<>();
    private final List<AccountGroup> groupsWithWaiters = new ArrayList<>();
    private @Nullable Supplier<String> whyLimited;
    private volatile long owedBytes;
    private volatile int waitingThreads;
    private volatile boolean closed;

    /** Makes a budget that calls {@code onExhausted}, which must not fail, when the first wait or loan begins. */
    public MemoryBudget(long capacityBytes, Runnable onExhausted) {
        this.shares = new Shares(capacityBytes);
        this.onExhausted = onExhausted;
    }

    public long capacityBytes() {
        return shares.capacityBytes;
    }

    public long freeBytes() {
        return shares.freeBytes();
    }

    public int waitingThreads() {
        return waitingThreads;
    }

    /** Whether a thread or a loan waits for memory, which lingering batches would only keep from it. */
    public boolean isExhausted() {
        return waitingThreads > 0 || owedBytes > 0;
    }

    /** The group of whatever has no leader, or was refused by it. */
    public AccountGroup stalled() {
        return shares.stalled;
    }

    /** The group of records whose topic has not been looked up yet. */
    public AccountGroup unassigned() {
        return shares.unassigned;
    }

    public synchronized AccountGroup ledBy(int nodeId) {
        return byLeader.computeIfAbsent(nodeId, id -> new AccountGroup());
    }

    public synchronized void onBrokersChanged(int brokerCount) {
        shares.hasOneBroker = brokerCount == 1;
        serveWaiters();
    }

    public synchronized long heldBytes(Account account) {
        return account.heldBytes + account.owedBytes;
    }

    /** Compares accounts by how soon a loan is likely to be covered: the less its group holds, the sooner. */
    public synchronized long backlogBytes(Account account) {
        return account.group.equals(shares.stalled) ? Long.MAX_VALUE : account.group.heldBytes;
    }

    /** Moves an account, with all that it holds and all who wait for it. */
    public synchronized void assign(Account account, AccountGroup group) {
        AccountGroup old = account.group;
        if (old.equals(group)) {
            return;
        }
        shares.move(account, group);
        for (Iterator<Waiter> waiters = old.waiters.iterator(); waiters.hasNext(); ) {
            Waiter waiter = waiters.next();
            if (waiter.account.equals(account)) {
                enqueue(waiter);
                waiters.remove();
            }
        }
        serveWaiters();
    }

    /**
     * Turns {@code paidBytes}, which the caller has reserved already, into exactly {@code neededBytes}. A caller that
     * has paid nothing must leave room for its group's next waiter; one that has paid was at the head of the line.
     *
     * @return false if there is no room; {@code paidBytes} then stay reserved
     */
    public synchronized boolean tryReserve(Account account, long neededBytes, long paidBytes) {
        long bytes = neededBytes - paidBytes;
        if (bytes <= 0) {
            release(account, -bytes);
            return true;
        }
        List<Waiter> line = account.group.waiters;
        Waiter next = paidBytes == 0 && !shares.isMostlyStalled() && !line.isEmpty() ? line.get(0) : null;
        if (!shares.hasRoom(account.group, next == null ? bytes : bytes + next.bytes)
                || shares.isHeldBack(account, bytes)) {
            return false;
        }
        shares.charge(account, bytes);
        return true;
    }

    /** Waits until the bytes are reserved. Returns false after {@code timeoutNanos}, or once the budget is closed. */
    public boolean reserve(Account account, long bytes, long timeoutNanos) throws InterruptedException {
        Waiter waiter = new Waiter(account, bytes, null);
        if (join(waiter)) {
            onExhausted.run();
        }
        long startNanos = System.nanoTime();
        long leftNanos = timeoutNanos;
        while (waiter.servedBy == null
                && leftNanos > 0
                && !closed
                && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(this, leftNanos);
            leftNanos = timeoutNanos - (System.nanoTime() - startNanos);
        }
        if (leave(waiter)) {
            return true;
        }
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        return false;
    }

    /**
     * Grants the bytes now, as a debt. They are released like any others.
     *
     * @return a future that completes, under this monitor, once the budget has covered them; or null, with nothing
     *     granted, if debts have reached the budget's capacity, or the account its share of a spool
     */
    public @Nullable CompletableFuture<Void> borrow(Account account, long bytes) {
        Waiter loan;
        boolean isFirst;
        synchronized (this) {
            // A debt of unassigned records turns into an overdraft when they move into batches.
            if (owedBytes + Math.max(0, -shares.freeBytes()) >= shares.capacityBytes) {
                return null;
            }
            // Borrowed records are stored at once, so waiting for the loan would not keep them out of the spool.
            if (account.isStalledInSpool && shares.wouldTakeKeptSpoolRoom(account, account.owedBytes + bytes)) {
                return null;
            }
            loan = account.newestLoan;
            if (loan == null || loan.bytes == 0 || loan.bytes + bytes > shares.capacityBytes / LOANS_PER_BUFFER) {
                loan = new Waiter(account, 0, new CompletableFuture<>());
                enqueue(loan);
                account.newestLoan = loan;
            }
            isFirst = owedBytes == 0;
            addDebt(loan, bytes);
            serveWaiters();
        }
        if (isFirst) {
            onExhausted.run();
        }
        return loan.covered;
    }

    /** Notes that a broker has acknowledged one of the account's batches. */
    public synchronized void onAcknowledged(Account account) {
        account.acknowledgedDuringStall = shares.isMostlyStalled();
    }

    /** Charges without asking, for records that are accepted already and only change their form. */
    public synchronized void overdraw(Account account, long bytes) {
        shares.charge(account, bytes);
    }

    public synchronized void release(Account account, long bytes) {
        shares.charge(account, -bytes);
        if (account.heldBytes < 0) {
            coverReleasedLoans(account);
        }
        assert account.heldBytes >= 0 : "released more than was reserved";
        serveWaiters();
    }

    /** Hands out no more than the spool has room for, and stops earlier for partitions that are stalled in it. */
    public synchronized void limitTo(long bytes, long stalledBytes, Supplier<String> reason) {
        shares.limitBytes = bytes;
        shares.stalledLimitBytes = stalledBytes;
        whyLimited = reason;
        serveWaiters();
    }

    public synchronized void setStalledInSpool(Account account, boolean isStalled) {
        account.isStalledInSpool = isStalled;
        serveWaiters();
    }

    public synchronized void setClusterAway(boolean isAway) {
        shares.isClusterAway = isAway;
        serveWaiters();
    }

    /** How much the last record that was turned away by the limit had needed. */
    public synchronized long lastLimitedBytes() {
        return shares.lastLimitedBytes;
    }

    /** The reason for the limit, if that is tighter than the buffer's own size. */
    public synchronized @Nullable String whyLimited() {
        return whyLimited != null && shares.stalledLimitBytes < shares.capacityBytes ? whyLimited.get() : null;
    }

    /** Ends every wait, now and later. */
    public synchronized void close() {
        closed = true;
        for (AccountGroup group : groupsWithWaiters) {
            group.waiters.forEach(waiter -> LockSupport.unpark(waiter.thread));
        }
    }

    /** Returns whether this waiter is the only one. */
    private synchronized boolean join(Waiter waiter) {
        enqueue(waiter);
        waitingThreads++;
        serveWaiters();
        return waiter.servedBy == null && waitingThreads == 1;
    }

    /** Ends a wait, and returns whether the bytes are reserved. */
    private synchronized boolean leave(Waiter waiter) {
        AccountGroup servedBy = waiter.servedBy;
        boolean reserved = servedBy != null;
        if (servedBy != null) {
            servedBy.isWaking = false;
        } else {
            waiter.account.group.waiters.remove(waiter);
            waitingThreads--;
            // Its time may have run out only because those before it were slow to wake.
            reserved =
                    !closed && !Thread.currentThread().isInterrupted() && tryReserve(waiter.account, waiter.bytes, 0);
        }
        serveWaiters();
        return reserved;
    }

    private void enqueue(Waiter waiter) {
        AccountGroup group = waiter.account.group;
        if (!groupsWithWaiters.contains(group)) {
            groupsWithWaiters.add(group);
        }
        group.waiters.add(waiter);
    }

    private synchronized void serveWaiters() {
        for (int i = groupsWithWaiters.size() - 1; i >= 0; i--) {
            AccountGroup group = groupsWithWaiters.get(i);
            for (int place = 0; !group.isWaking && place < group.waiters.size(); place++) {
                Waiter waiter = group.waiters.get(place);
                if (shares.isHeldBack(waiter.account, waiter.bytes)) {
                    continue;
                }
                if (!shares.hasRoom(group, waiter.bytes)) {
                    break;
                }
                if (waiter.covered != null) {
                    group.waiters.remove(place--);
                    cover(waiter, waiter.bytes);
                    continue;
                }
                group.waiters.remove(place);
                shares.charge(waiter.account, waiter.bytes);
                waitingThreads--;
                group.isWaking = true;
                waiter.servedBy = group;
                LockSupport.unpark(waiter.thread);
            }
            if (group.waiters.isEmpty()) {
                groupsWithWaiters.remove(i);
            }
        }
    }

    /** The account has given back bytes that it still owed, so that much of its loans needs no turn. */
    private void coverReleasedLoans(Account account) {
        List<Waiter> line = account.group.waiters;
        for (int place = 0; account.heldBytes < 0 && place < line.size(); place++) {
            Waiter loan = line.get(place);
            if (loan.covered != null && loan.account.equals(account)) {
                long bytes = Math.min(loan.bytes, -account.heldBytes);
                if (bytes == loan.bytes) {
                    line.remove(place--);
                }
                cover(loan, bytes);
            }
        }
    }

    private void cover(Waiter loan, long bytes) {
        addDebt(loan, -bytes);
        shares.charge(loan.account, bytes);
        if (loan.bytes == 0 && loan.covered != null) {
            loan.covered.complete(null);
        }
    }

    private synchronized void addDebt(Waiter loan, long bytes) {
        loan.bytes += bytes;
        loan.account.owedBytes += bytes;
        owedBytes += bytes;
    }
}
