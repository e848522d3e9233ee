package io.sluice.producer.internal.spool;

import io.sluice.producer.internal.connection.BrokerConnection;
import io.sluice.producer.internal.memory.Account;
import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.producer.internal.metadata.Broker;
import io.sluice.producer.internal.sender.Scheduler;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Ties {@code buffer.memory} to the spool. Records that are not on disk yet may take no more memory than the spool has
 * room for, so a full spool makes {@code send} wait, and a record that was accepted has its place on disk.
 *
 * <p>Spooled batches on their way to the brokers may hold a third of the buffer. Each leader has an equal share of that, so
 * a stalled one stops no other.
 */
final class SpoolMemory {
    private static final int BUFFERS_PER_SPOOL_SHARE = 3;
    private static final int KEPT_SHARES_PER_SPOOL = 4;

    private static final class Share {
        /** The partitions that wait to read a batch, in the order in which they came. */
        final Set<SpooledPartition> waiting = new LinkedHashSet<>();

        long heldBytes;
    }

    private final Map<Broker, Share> shares = new LinkedHashMap<>();
    private final MemoryBudget budget;
    private final Account readBack;
    private final String directory;
    private long roomBytes;

    /** The part of the spool that {@link StalledPartitions} are kept out of. */
    private long keptBytes;

    private volatile String whyFull = "";
    private final Supplier<String> explanation = this::whyFull;

    /** Of batches that are on disk as well, and so need no room there. */
    private long heldBytes;

    SpoolMemory(MemoryBudget budget, String directory) {
        this.budget = budget;
        this.readBack = new Account(budget.unassigned());
        this.directory = directory;
    }

    String whyFull() {
        return "the spool in " + directory + " has no room: " + whyFull;
    }

    void onRoom(SpoolRoom room) {
        roomBytes = room.freeBytes();
        keptBytes = (room.usedBytes() + roomBytes) / KEPT_SHARES_PER_SPOOL;
        whyFull = room.isNearlyGone()
                ? room.whyFull()
                : room.whyFull() + ", or so nearly that the rest is kept for partitions that make progress";
        limitBudget();
    }

    void setStalled(Account account, boolean isStalled) {
        budget.setStalledInSpool(account, isStalled);
    }

    void setClusterAway(boolean isAway) {
        budget.setClusterAway(isAway);
    }

    boolean hasRoom(Broker leader, long bytes) {
        Share share = shareOf(leader);
        return share.heldBytes + bytes <= shareBytes();
    }

    /** Whether it is the partition's turn to read. If not, {@link #wakeReaders} has it visited when it is. */
    boolean mayRead(Broker leader, SpooledPartition partition) {
        Set<SpooledPartition> waiting = shareOf(leader).waiting;
        waiting.add(partition);
        return hasRoom(leader, 0) && waiting.iterator().next().equals(partition) && waiting.remove(partition);
    }

    void wakeReaders(Scheduler scheduler, long nowNanos) {
        for (Broker leader : List.copyOf(shares.keySet())) {
            Share share = shareOf(leader);
            while (!share.waiting.isEmpty() && hasRoom(leader, 0)) {
                SpooledPartition first = share.waiting.iterator().next();
                scheduler.visit(first, nowNanos);
                share.waiting.remove(first);
            }
            if (share.heldBytes == 0 && leader.connection().state() != BrokerConnection.State.READY) {
                shares.remove(leader);
            }
        }
    }

    /** Counts bytes against a leader's share, until what this returns is run. */
    Runnable reserve(Broker leader, long bytes) {
        Share share = shareOf(leader);
        share.heldBytes += bytes;
        return () -> share.heldBytes -= bytes;
    }

    /** Holds a batch that the budget counts already, until what this returns is run. That also runs {@code free}. */
    Runnable keep(Broker leader, int bytes, Runnable free) {
        Runnable reservation = reserve(leader, bytes);
        heldBytes += bytes;
        limitBudget();
        return () -> {
            reservation.run();
            heldBytes -= bytes;
            limitBudget();
            free.run();
        };
    }

    /** The same for a batch that has been read back. It cannot wait for the budget, or a full spool could never empty. */
    Runnable adopt(Broker leader, int bytes) {
        budget.overdraw(readBack, bytes);
        return keep(leader, bytes, () -> budget.release(readBack, bytes));
    }

    private Share shareOf(Broker leader) {
        return shares.computeIfAbsent(leader, unused -> new Share());
    }

    private long shareBytes() {
        return budget.capacityBytes() / BUFFERS_PER_SPOOL_SHARE / shares.size();
    }

    private void limitBudget() {
        budget.limitTo(
                Math.min(roomBytes, budget.capacityBytes()) + heldBytes,
                roomBytes - keptBytes + heldBytes,
                explanation);
    }
}
