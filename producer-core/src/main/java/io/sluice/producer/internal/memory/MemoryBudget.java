package io.sluice.producer.internal.memory;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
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
 * <p>The monitor guards all state, that of accounts and groups too. Threads park outside it, so a virtual thread that
 * waits here does not pin its carrier. Releasing allocates nothing, so it cannot fail halfway.
 */
public final class MemoryBudget {
    /** What one partition, or one topic's unrouted records, holds. */
    public static final class Account {
        private Group group;
        private long heldBytes;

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

    private static final class Waiter {
        final Thread thread = Thread.currentThread();
        final Account account;
        final long bytes;
        volatile @Nullable Group servedBy;

        Waiter(Account account, long bytes) {
            this.account = account;
            this.bytes = bytes;
        }
    }

    /** What a partition with no proof may hold of the reserve's second half, in order to get some. */
    private static final int PROBE_BYTES = 2048;

    private final long capacityBytes;
    private final Runnable onExhausted;
    private final Group stalled = new Group();
    private final Group unrouted = new Group();
    private final Map<Integer, Group> byLeader = new HashMap<>();
    private final List<Group> groupsWithWaiters = new ArrayList<>();
    private boolean hasOneBroker;
    private volatile long freeBytes;
    private volatile int waitingThreads;
    private volatile boolean closed;

    /** Makes a budget that calls {@code onExhausted}, which must not fail, when the first thread begins to wait. */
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
        return account.heldBytes;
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
        Waiter waiter = new Waiter(account, bytes);
        if (join(waiter)) {
            onExhausted.run();
        }
        long startNanos = System.nanoTime();
        long leftNanos = timeoutNanos;
        while (waiter.servedBy == null && leftNanos > 0 && !closed && !waiter.thread.isInterrupted()) {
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
        assert account.heldBytes >= 0 : "released more than was reserved";
        serveWaiters();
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
            reserved = !closed && !waiter.thread.isInterrupted() && tryReserve(waiter.account, waiter.bytes, 0);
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

    private boolean hasRoom(Group group, long bytes) {
        long leftBytes = freeBytes - bytes;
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
