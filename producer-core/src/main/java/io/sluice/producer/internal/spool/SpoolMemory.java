package io.sluice.producer.internal.spool;

import io.sluice.producer.internal.memory.MemoryBudget;
import io.sluice.spool.internal.format.Entry.Records;
import io.sluice.spool.internal.log.EncodedBatch;
import java.util.function.Supplier;

/**
 * Ties {@code buffer.memory} to the spool. Records that are not on disk yet may take no more memory than the spool has
 * room for, so a full spool makes {@code send} wait, and a record that was accepted has its place on disk.
 */
final class SpoolMemory {
    private final MemoryBudget budget;
    private final MemoryBudget.Account readBack;
    private final String directory;
    private long roomBytes;
    private volatile String whyFull = "";
    private final Supplier<String> explanation = this::whyFull;

    /** Of batches that are on disk as well, and so need no room there. */
    private long heldBytes;

    SpoolMemory(MemoryBudget budget, String directory) {
        this.budget = budget;
        this.readBack = new MemoryBudget.Account(budget.unrouted());
        this.directory = directory;
    }

    /** What spooled batches may hold in all, on their way to the brokers. */
    long shareBytes() {
        return budget.capacityBytes() / 3;
    }

    String whyFull() {
        return "the spool in " + directory + " has no room: " + whyFull;
    }

    void onRoom(SpoolRoom room) {
        roomBytes = room.freeBytes();
        whyFull = room.whyFull();
        limitBudget();
    }

    /** Keeps a batch that has just been stored, and is paid for already. */
    HeldBatch keep(Records entry, EncodedBatch batch, LeaderLine line, Runnable unpin) {
        int bytes = batch.bodyBytes();
        hold(line, bytes);
        return new HeldBatch(entry.first(), batch, entry.storedMillis(), () -> {
            hold(line, -bytes);
            unpin.run();
        });
    }

    /** Pays for a batch that has been read back. It cannot wait for the budget, or a full spool could never empty. */
    HeldBatch adopt(long first, EncodedBatch batch, long storedMillis, LeaderLine line) {
        int bytes = batch.bodyBytes();
        budget.overdraw(readBack, bytes);
        hold(line, bytes);
        return new HeldBatch(first, batch, storedMillis, () -> {
            hold(line, -bytes);
            budget.release(readBack, bytes);
        });
    }

    private void hold(LeaderLine line, long bytes) {
        line.heldBytes += bytes;
        heldBytes += bytes;
        limitBudget();
    }

    private void limitBudget() {
        budget.limitTo(Math.min(roomBytes, budget.capacityBytes()) + heldBytes, explanation);
    }
}
