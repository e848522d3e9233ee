package io.sluice.producer.internal.spool;

import io.sluice.spool.internal.log.QueueSize;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A wait for the records that the spool holds at one moment, however many come after them. */
final class BacklogWait {
    private record Unassigned(SpooledTopic topic, long end) {}

    private record Unsettled(SpooledPartition partition, long end) {}

    final CompletableFuture<Void> done;
    private final Backlogs backlogs;
    private final ArrayDeque<Unassigned> unassigned = new ArrayDeque<>();
    private boolean isStarted;

    /** Null until the unassigned records have their partitions. */
    private @Nullable ArrayDeque<Unsettled> unsettled;

    BacklogWait(Backlogs backlogs, CompletableFuture<Void> done) {
        this.backlogs = backlogs;
        this.done = done;
    }

    /**
     * Notes how far the backlog reaches, the first time that it is called. Call it between writes: one that is under way may
     * hold records that have timed out, and which {@code flush} has therefore not waited for.
     */
    void start() {
        if (isStarted) return;
        isStarted = true;
        for (SpooledTopic topic : backlogs.topics()) unassigned.add(new Unassigned(topic, topic.unassigned.end()));
    }

    /** Completes the future if the time has come, and returns whether it is complete. */
    boolean check() {
        if (!isStarted) return false;
        while (!unassigned.isEmpty() && isAssigned(unassigned.element())) unassigned.remove();
        if (unassigned.isEmpty() && unsettled == null) {
            unsettled = new ArrayDeque<>();
            for (SpooledPartition partition : backlogs.partitions()) {
                unsettled.add(new Unsettled(partition, partition.backlog.end()));
            }
        }
        if (unsettled != null) {
            while (!unsettled.isEmpty() && isSettled(unsettled.element())) unsettled.remove();
            if (unsettled.isEmpty()) done.complete(null);
        }
        return done.isDone();
    }

    private static boolean isAssigned(Unassigned wait) {
        QueueSize backlog = wait.topic().unassigned;
        return backlog.records() <= backlog.end() - wait.end();
    }

    private static boolean isSettled(Unsettled wait) {
        return wait.partition().window.storedSettled() >= wait.end();
    }
}
