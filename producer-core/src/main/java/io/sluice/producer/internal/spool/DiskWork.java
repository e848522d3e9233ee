package io.sluice.producer.internal.spool;

import io.sluice.producer.internal.sender.SpoolIntake;
import io.sluice.spool.internal.format.Entry.Cursor;
import io.sluice.spool.internal.format.Entry.Records;
import io.sluice.spool.internal.log.PendingSync;
import io.sluice.spool.internal.log.QueueSize;
import io.sluice.spool.internal.log.Spool;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * All that the Sender wants of the disk at one moment, and then what came of it. The disk thread does one of these at a time,
 * so the two threads share nothing else, and whatever gathers meanwhile shares the next one's write and sync.
 */
final class DiskWork {
    /** A read, or a write other than of new batches and cursors. */
    interface Task {
        /**
         * Runs on the disk thread, and returns what the Sender is to do with the result.
         *
         * @param appended the batches that have just been stored
         */
        LongConsumer run(Spool spool, List<Records> appended) throws IOException;
    }

    // What is wanted.
    List<SpoolIntake.Storing> arrivals = List.of();
    final List<Cursor> cursors = new ArrayList<>();
    final Set<String> forgottenTopics = new HashSet<>();

    /** Those that are left afterwards have not been run. */
    final Deque<Task> tasks = new ArrayDeque<>();

    @Nullable
    String clusterId;

    /** Whether a batch waits for its numbers to be stored. A cursor that only settles records needs no sync. */
    boolean storesNumbers;

    boolean ticks;
    boolean takesUnsynced;
    boolean closes;

    // What came of it.
    List<Records> appended = List.of();
    List<QueueSize> backlogs = List.of();
    final List<LongConsumer> results = new ArrayList<>();
    long lostRecords;
    boolean wroteCursors;
    boolean freedRoom;
    boolean mayCleanMore;

    @Nullable
    PendingSync unsynced;

    /** Null if the spool has closed or failed. */
    @Nullable
    SpoolRoom room;

    @Nullable
    Throwable failure;

    boolean isEmpty() {
        return !ticks
                && clusterId == null
                && arrivals.isEmpty()
                && cursors.isEmpty()
                && tasks.isEmpty()
                && forgottenTopics.isEmpty();
    }

    /** Disk thread. */
    void run(Spool spool, long nowMillis) {
        try {
            store(spool, nowMillis);
            if (closes) {
                backlogs = spool.takeChanges();
                spool.close();
            } else {
                runTasksAndClean(spool);
            }
        } catch (Throwable thrown) { // a native codec fails with an Error, which the Sender must hear of
            failure = thrown;
            try {
                spool.abandon();
            } catch (IOException alsoThrown) {
                thrown.addSuppressed(alsoThrown);
            }
        }
    }

    private void store(Spool spool, long nowMillis) throws IOException {
        if (!forgottenTopics.isEmpty()) spool.forget(forgottenTopics);
        if (ticks) spool.tick();
        if (clusterId != null) spool.setClusterId(clusterId);
        for (Cursor cursor : cursors) spool.move(cursor);
        boolean wrote = spool.writeCursors();
        List<Records> written =
                spool.append(arrivals.stream().map(SpoolIntake.Storing::arrival).toList(), nowMillis);
        if (storesNumbers || ticks || !written.isEmpty()) spool.commit();
        wroteCursors = wrote;
        appended = written;
    }

    private void runTasksAndClean(Spool spool) throws IOException {
        // New records wait for this work, so a long line of reads is served a part at a time.
        while (!tasks.isEmpty() && !spool.hasReadEnough()) {
            results.add(tasks.remove().run(spool, appended));
        }
        long usedBytes = spool.usedBytes();
        mayCleanMore = spool.clean();
        freedRoom = ticks || spool.usedBytes() < usedBytes;
        if (takesUnsynced) unsynced = spool.takeUnsynced();
        lostRecords = spool.lostRecords();
        backlogs = spool.takeChanges();
        room = SpoolRoom.of(spool);
    }
}
