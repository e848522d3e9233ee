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
 * Shares out {@code buffer.memory}. Each partition draws through an {@link Account}, and the accounts of one leader
 * form a {@link Group}.
 *
 * <p>Three quarters are open to anyone. The last quarter is a reserve, open only to a group that would still hold less
 * than it leaves free, and never to partitions known to be stalled. So a broker that stops answering cannot take
 * everything, even before anyone has noticed that it stopped. Partitions that turn out to be stalled one after another
 * could still nibble the reserve away, so its second half takes proof: an acknowledgement since the trouble began. A
 * cluster's only broker has no other to starve, and is kept out of a sixteenth only.
 *
 * <p>A group wakes its waiters one at a time, and meanwhile running threads may take what the next in line does not need.
 * Otherwise, among thousands of virtual threads, the whole buffer would be promised to threads that wait for a CPU, and
 * those that have one would have to join the line.
 *
 * <p>A caller that may not wait can borrow. Its loan stands in the line in its place, and is charged when its turn comes.
 * Until then the debt is outside the budget, so it takes nothing from the reserve.
 *
 * <p>The monitor guards all state, that of accounts and groups too. Threads park outside it, so a virtual thread that
 * waits here does not pin its carrier. Releasing allocates nothing, so it cannot fail halfway.
 */
public final class MemoryBudget {
    /** What one partition, or one topic's unrouted records, holds. */
    public static final class Account {
        private Group group;
        private long heldBytes;
        private long owedBytes;
        private @Nullable Waiter newestLoan;

        /** Whether its last acknowledgement came while stalled partitions held most of the buffer. */
        private boolean proven;

        public Account(Group group) {
            this.group = group;
        }
    }

    /** Accounts that tend to stall together. Its waiters are served in the order in which they came. */
    public static final class Group {
        private final List<Waiter> waiters = new ArrayList<>(0);
        private long heldBytes;

        /** Whether a waiter has been served and has yet to run. */
        private boolean isWaking;
    }

    /** A thread that waits or, if it has {@code covered}, a loan. */
    private static final class Waiter {
        final @Nullable Thread thread;
        final Account account;
        final @Nullable CompletableFuture<Void> covered;
        long bytes;
        volatile @Nullable Group servedBy;

        Waiter(Account account, long bytes, @Nullable CompletableFuture<Void> covered) {
            this.thread = covered == null ? Thread.currentThread() : null;
            this.account = account;
            this.bytes = bytes;
            this.covered = covered;
        }
    }

    /** An account's small loans share a place in the line, up to this part of the buffer, so the line stays short. */
    private static final int LOANS_PER_BUFFER = 256;

    /** What a partition with no proof may hold of the reserve's second half, in order to get some. */
    private static final int PROBE_BYTES = 2048;

    private final long capacityBytes;
    private final Runnable onExhausted;
    private final Group stalled = new Group();
    private final Group unrouted = new Group();
    private final Map<Integer, Group> byLeader = new HashMap<>();
    private final List<Group> groupsWithWaiters = new ArrayList<>();
    private boolean hasOneBroker;
    private long limitBytes = Long.MAX_VALUE;
    private @Nullable Supplier<String> whyLimited;
    private volatile long freeBytes;
    private volatile long owedBytes;
    private volatile int waitingThreads;
    private volatile boolean closed;

    /** Makes a budget that calls {@code onExhausted}, which must not fail, when the first wait or loan begins. */
    public MemoryBudget(long capacityBytes, Runnable onExhausted) {
        this.capacityBytes = capacityBytes;
        this.freeBytes = capacityBytes;
        this.onExhausted = onExhausted;
    }

    public long capacityBytes() {
        return capacityBytes;
    }

    public long freeBytes() {
        return freeBytes;
    }

    public int waitingThreads() {
        return waitingThreads;
    }

    /** Whether a thread or a loan waits for memory, which lingering batches would only keep from it. */
    public boolean isExhausted() {
        return waitingThreads > 0 || owedBytes > 0;
    }

    /** The group of whatever has no leader, or was refused by it. */
    public Group stalled() {
        return stalled;
    }

    /** The group of records whose topic has not been looked up yet. */
    public Group unrouted() {
        return unrouted;
    }

    public synchronized Group ledBy(int nodeId) {
        return byLeader.computeIfAbsent(nodeId, id -> new Group());
    }

    public synchronized void onBrokersChanged(int brokerCount) {
        hasOneBroker = brokerCount == 1;
        serveWaiters();
    }

    public synchronized long heldBytes(Account account) {
        return account.heldBytes + account.owedBytes;
    }

    /** Compares accounts by how soon a loan is likely to be covered: the less its group holds, the sooner. */
    public synchronized long backlogBytes(Account account) {
        return account.group.equals(stalled) ? Long.MAX_VALUE : account.group.heldBytes;
    }

    /** Moves an account, with all that it holds and all who wait for it. */
    public synchronized void assign(Account account, Group group) {
        Group old = account.group;
        if (old.equals(group)) {
            return;
        }
        old.heldBytes -= account.heldBytes;
        group.heldBytes += account.heldBytes;
        account.group = group;
        account.proven &= !group.equals(stalled);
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
        Waiter next = paidBytes == 0 && !isMostlyStalled() && !line.isEmpty() ? line.get(0) : null;
        if (!hasRoom(account.group, next == null ? bytes : bytes + next.bytes) || needsProof(account, bytes)) {
            return false;
        }
        charge(account, bytes);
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
     *     granted, if debts have reached the budget's capacity
     */
    public @Nullable CompletableFuture<Void> borrow(Account account, long bytes) {
        Waiter loan;
        boolean isFirst;
        synchronized (this) {
            // A debt of unrouted records turns into an overdraft when they move into batches.
            if (owedBytes + Math.max(0, -freeBytes) >= capacityBytes) {
                return null;
            }
            loan = account.newestLoan;
            if (loan == null || loan.bytes == 0 || loan.bytes + bytes > capacityBytes / LOANS_PER_BUFFER) {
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
        account.proven = isMostlyStalled();
    }

    /** Charges without asking, for records that are accepted already and only change their form. */
    public synchronized void overdraw(Account account, long bytes) {
        charge(account, bytes);
    }

    public synchronized void release(Account account, long bytes) {
        charge(account, -bytes);
        if (account.heldBytes < 0) {
            coverReleasedLoans(account);
        }
        assert account.heldBytes >= 0 : "released more than was reserved";
        serveWaiters();
    }

    /** Hands out no more than this in all, for a reason outside the buffer. */
    public synchronized void limitTo(long bytes, Supplier<String> reason) {
        limitBytes = bytes;
        whyLimited = reason;
        serveWaiters();
    }

    /** The reason for the limit, if that is tighter than the buffer's own size. */
    public synchronized @Nullable String whyLimited() {
        return whyLimited != null && limitBytes < capacityBytes ? whyLimited.get() : null;
    }

    /** Ends every wait, now and later. */
    public synchronized void close() {
        closed = true;
        for (Group group : groupsWithWaiters) {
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
        Group servedBy = waiter.servedBy;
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
        Group group = waiter.account.group;
        if (!groupsWithWaiters.contains(group)) {
            groupsWithWaiters.add(group);
        }
        group.waiters.add(waiter);
    }

    private synchronized void serveWaiters() {
        for (int i = groupsWithWaiters.size() - 1; i >= 0; i--) {
            Group group = groupsWithWaiters.get(i);
            for (int place = 0; !group.isWaking && place < group.waiters.size(); place++) {
                Waiter waiter = group.waiters.get(place);
                if (needsProof(waiter.account, waiter.bytes)) {
                    continue;
                }
                if (!hasRoom(group, waiter.bytes)) {
                    break;
                }
                if (waiter.covered != null) {
                    group.waiters.remove(place--);
                    cover(waiter, waiter.bytes);
                    continue;
                }
                group.waiters.remove(place);
                charge(waiter.account, waiter.bytes);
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
        charge(loan.account, bytes);
        if (loan.bytes == 0 && loan.covered != null) {
            loan.covered.complete(null);
        }
    }

    private synchronized void addDebt(Waiter loan, long bytes) {
        loan.bytes += bytes;
        loan.account.owedBytes += bytes;
        owedBytes += bytes;
    }

    private boolean hasRoom(Group group, long bytes) {
        long leftBytes = freeBytes - bytes;
        if (capacityBytes - leftBytes > limitBytes) {
            return false;
        }
        boolean isOnlyBroker = hasOneBroker && !group.equals(stalled) && !group.equals(unrouted);
        if (leftBytes >= capacityBytes / (isOnlyBroker ? 16 : 4)) {
            return true;
        }
        // A record that needs most of the buffer gets it when the buffer is empty.
        return freeBytes == capacityBytes || (!group.equals(stalled) && group.heldBytes + bytes <= leftBytes);
    }

    private boolean needsProof(Account account, long bytes) {
        return isMostlyStalled()
                && freeBytes - bytes < capacityBytes / 8
                && !account.proven
                && account.heldBytes + bytes > PROBE_BYTES;
    }

    private boolean isMostlyStalled() {
        return stalled.heldBytes > capacityBytes / 2;
    }

    private synchronized void charge(Account account, long bytes) {
        account.heldBytes += bytes;
        account.group.heldBytes += bytes;
        freeBytes -= bytes;
    }
}
