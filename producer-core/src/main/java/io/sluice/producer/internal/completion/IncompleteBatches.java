package io.sluice.producer.internal.completion;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Counts the batches and parked records whose callbacks have not run, so that {@code flush} and {@code close} can wait
 * for them. Each belongs to the cohort that was open when it was made. A flush closes that cohort, and is done when it
 * and all before it are empty, however much is sent meanwhile. The monitor guards the counts.
 */
public final class IncompleteBatches {
    /** What was accepted between two flushes. */
    public static final class FlushGroup {
        private final CompletableFuture<Void> done = new CompletableFuture<>();
        private int members;
        private volatile boolean flushed;

        /** Whether someone has asked for these records, so that they should linger no longer. */
        public boolean isFlushed() {
            return flushed;
        }
    }

    private final ArrayDeque<FlushGroup> flushing = new ArrayDeque<>();
    private FlushGroup open = new FlushGroup();
    private volatile boolean closed;

    /** Counts a new member, or returns null if the producer is closed. */
    public synchronized @Nullable FlushGroup join() {
        if (closed) {
            return null;
        }
        open.members++;
        return open;
    }

    /** Counts a new member that takes over records from a present one. */
    public synchronized FlushGroup join(FlushGroup cohort) {
        assert cohort.members > 0 : "joined a cohort that may be done";
        cohort.members++;
        return cohort;
    }

    public void leave(FlushGroup cohort) {
        for (FlushGroup emptied : countOut(cohort)) {
            emptied.done.complete(null);
        }
    }

    /** Returns a future that completes when all present members have left. */
    public synchronized CompletableFuture<Void> flush() {
        if (open.members > 0) {
            open.flushed = true;
            flushing.add(open);
            open = new FlushGroup();
        }
        return flushing.isEmpty() ? CompletableFuture.completedFuture(null) : flushing.getLast().done;
    }

    /** Like {@link #flush}, and nothing new may join. */
    public synchronized CompletableFuture<Void> close() {
        closed = true;
        return flush();
    }

    public boolean isClosed() {
        return closed;
    }

    public synchronized boolean isEmpty() {
        return open.members == 0 && flushing.isEmpty();
    }

    private synchronized List<FlushGroup> countOut(FlushGroup cohort) {
        cohort.members--;
        if (!cohort.flushed) {
            return List.of();
        }
        List<FlushGroup> emptied = new ArrayList<>(1);
        while (!flushing.isEmpty() && flushing.element().members == 0) {
            emptied.add(flushing.remove());
        }
        return emptied;
    }
}
