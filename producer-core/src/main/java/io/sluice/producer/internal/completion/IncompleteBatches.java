package io.sluice.producer.internal.completion;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Lists all accepted records whose callbacks have not run, oldest first. {@code flush} and {@code close} wait on this
 * list, and after a breakdown it alone is trusted to find every record. Joining and leaving allocate nothing. Whether
 * the producer is closed or has stopped is kept here too, so that no record can join after either. The monitor
 * guards the list and the flushes.
 */
public final class IncompleteBatches {
    /** A flush waits for the records that were accepted when fewer than {@code number} flushes had begun. */
    private record Flush(long number, CompletableFuture<Void> done) {}

    private final List<Flush> flushes = new ArrayList<>();
    private @Nullable IncompleteEntry oldest;
    private @Nullable IncompleteEntry newest;
    private volatile long flushesBegun;
    private volatile boolean closed;
    private volatile @Nullable RecordFailure terminalFailure;

    /** Lists newly accepted records, or returns false if the producer is closed or has stopped. */
    public synchronized boolean add(IncompleteEntry records) {
        if (closed || terminalFailure != null) {
            return false;
        }
        link(records, newest, flushesBegun);
        return true;
    }

    /**
     * Lists a batch that takes over the oldest of some listed records. It comes after the batches that took earlier ones, so
     * that {@link #failAll} keeps each partition's order.
     */
    public synchronized void addBefore(IncompleteEntry records, IncompleteEntry listed) {
        assert listed.isListed : "took over a record that had its outcome";
        link(records, listed.previous, listed.flushesBefore);
    }

    /** Takes records off the list, and ends the flushes that waited only for them. It may be repeated. */
    public void remove(IncompleteEntry records) {
        for (Flush ended = unlink(records); ended != null; ended = nextEndedAfter(ended)) {
            ended.done().complete(null);
        }
    }

    /** Returns a future that completes when all that are listed now have left, however much is sent meanwhile. */
    public synchronized CompletableFuture<Void> flush() {
        if (newest == null) {
            return CompletableFuture.completedFuture(null);
        }
        if (!isAwaitedByFlush(newest)) {
            flushes.add(new Flush(flushesBegun + 1, new CompletableFuture<>()));
            flushesBegun = flushes.get(flushes.size() - 1).number();
        }
        return flushes.get(flushes.size() - 1).done();
    }

    /** Lets nothing more be added, and returns a future that completes when the list is empty. It ends no linger. */
    public synchronized CompletableFuture<Void> close() {
        closed = true;
        if (newest == null) {
            return CompletableFuture.completedFuture(null);
        }
        Flush ofEverything = new Flush(Long.MAX_VALUE, new CompletableFuture<>());
        flushes.add(ofEverything);
        return ofEverything.done();
    }

    /** From now on records are refused with this failure, unless an earlier one stands. */
    public synchronized void stop(RecordFailure failure) {
        if (terminalFailure == null) {
            terminalFailure = failure;
        }
    }

    /** Fails whatever is still listed, once nothing else will report it. Completion thread only. */
    public void failAll(RecordFailure failure) {
        for (IncompleteEntry records = oldest(); records != null; records = oldest()) {
            records.failRemaining(failure);
        }
    }

    /** Whether a flush waits for these records, so that they should linger no longer. */
    public boolean isAwaitedByFlush(IncompleteEntry records) {
        return records.flushesBefore < flushesBegun;
    }

    public boolean isClosed() {
        return closed;
    }

    /** What every record fails with, once nothing more can be sent. */
    public @Nullable RecordFailure terminalFailure() {
        return terminalFailure;
    }

    public synchronized boolean isEmpty() {
        return oldest == null;
    }

    private synchronized @Nullable IncompleteEntry oldest() {
        return oldest;
    }

    private void link(IncompleteEntry records, @Nullable IncompleteEntry previous, long flushesBefore) {
        IncompleteEntry next = previous == null ? oldest : previous.next;
        records.flushesBefore = flushesBefore;
        records.isListed = true;
        connect(previous, records);
        connect(records, next);
    }

    /** Returns the oldest flush that has nothing left to wait for. */
    private synchronized @Nullable Flush unlink(IncompleteEntry records) {
        if (records.isListed) {
            connect(records.previous, records.next);
            records.isListed = false;
            records.previous = null;
            records.next = null;
        }
        return firstEnded();
    }

    private void connect(@Nullable IncompleteEntry earlier, @Nullable IncompleteEntry later) {
        if (earlier == null) {
            oldest = later;
        } else {
            earlier.next = later;
        }
        if (later == null) {
            newest = earlier;
        } else {
            later.previous = earlier;
        }
    }

    /** A flush is dropped only once it has been completed, which can run out of memory. */
    @SuppressWarnings("ReferenceEquality") // another thread may have dropped it already
    private synchronized @Nullable Flush nextEndedAfter(Flush completed) {
        if (!flushes.isEmpty() && flushes.get(0) == completed) {
            flushes.remove(0);
        }
        return firstEnded();
    }

    private @Nullable Flush firstEnded() {
        Flush first = flushes.isEmpty() ? null : flushes.get(0);
        return first != null && (oldest == null || oldest.flushesBefore >= first.number()) ? first : null;
    }
}
