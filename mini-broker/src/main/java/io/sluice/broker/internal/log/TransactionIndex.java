package io.sluice.broker.internal.log;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeSet;

/** Where the transactions of one log begin and end. */
public final class TransactionIndex {
    private final TreeSet<Long> openFirstOffsets = new TreeSet<>();
    private final List<Ended> ended = new ArrayList<>(); // in the order of their markers

    void begin(long firstOffset) {
        openFirstOffsets.add(firstOffset);
    }

    void undoBegin(long firstOffset) {
        openFirstOffsets.remove(firstOffset);
    }

    void end(long producerId, long firstOffset, long markerOffset, boolean aborted) {
        openFirstOffsets.remove(firstOffset);
        long oldestOpen = openFirstOffsets.isEmpty() ? markerOffset + 1 : openFirstOffsets.first();
        ended.add(new Ended(producerId, firstOffset, markerOffset, aborted, oldestOpen));
    }

    void undoEnd() {
        openFirstOffsets.add(ended.remove(ended.size() - 1).firstOffset);
    }

    void forgetEndedBefore(long offset) {
        // Forgetting shifts the list, so it waits until that pays.
        int count = firstEndedAtOrAfter(offset);
        if (count > ended.size() / 2) ended.subList(0, count).clear();
    }

    void clear() {
        openFirstOffsets.clear();
        ended.clear();
    }

    /** The offset below which every transaction has a replicated marker. */
    long stableOffset(long highWatermark) {
        long stable = openFirstOffsets.isEmpty() ? highWatermark : Math.min(highWatermark, openFirstOffsets.first());
        for (int i = ended.size() - 1; i >= 0 && ended.get(i).markerOffset >= highWatermark; i--) {
            stable = Math.min(stable, ended.get(i).firstOffset);
        }
        return stable;
    }

    /** The aborted transactions that overlap a range of offsets, even if they began before it. */
    List<Ended> aborted(long fromOffset, long toOffset) {
        List<Ended> aborted = new ArrayList<>();
        for (int i = firstEndedAtOrAfter(fromOffset); i < ended.size(); i++) {
            Ended transaction = ended.get(i);
            if (transaction.aborted && transaction.firstOffset < toOffset) aborted.add(transaction);
            if (transaction.oldestOpenAfter >= toOffset) break;
        }
        return aborted;
    }

    private int firstEndedAtOrAfter(long offset) {
        return BinarySearch.firstAtLeast(ended, Ended::markerOffset, offset);
    }

    /** A transaction with its marker. No transaction that ends later began before {@code oldestOpenAfter}. */
    public record Ended(long producerId, long firstOffset, long markerOffset, boolean aborted, long oldestOpenAfter) {}
}
