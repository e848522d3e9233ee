package io.sluice.producer.internal.completion;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The records that one batch carries, as a range of a listener's positions. A record that a broker has refused stays in
 * the range, so that its callback keeps its turn, but is no longer carried. Immutable.
 */
public final class RecordRange {
    private final BatchListener listener;
    private final int from;
    private final int to;
    private final SortedMap<Integer, RecordFailure> refused;

    public RecordRange(BatchListener listener, int from, int to) {
        this(listener, from, to, Collections.emptySortedMap());
    }

    private RecordRange(BatchListener listener, int from, int to, SortedMap<Integer, RecordFailure> refused) {
        this.listener = listener;
        this.from = from;
        this.to = to;
        this.refused = refused;
    }

    /** How many records are carried. */
    public int size() {
        return to - from - refused.size();
    }

    /** Cuts this into ranges that carry about equally many records, and at least one each. */
    public List<RecordRange> split(int partCount) {
        List<RecordRange> parts = new ArrayList<>(partCount);
        int start = from;
        int uncut = size();
        for (int partsLeft = partCount; partsLeft > 0; partsLeft--) {
            int carried = uncut / partsLeft;
            int end = skip(start, carried);
            parts.add(new RecordRange(listener, start, end, new TreeMap<>(refused.subMap(start, end))));
            uncut -= carried;
            start = end;
        }
        return parts;
    }

    /** Stops carrying some records, which are given by their indexes among those carried. */
    public RecordRange without(Map<Integer, RecordFailure> failures) {
        SortedMap<Integer, RecordFailure> allRefused = new TreeMap<>(refused);
        int index = 0;
        for (int position = skip(from, 0); position < to; position = skip(position, 1)) {
            RecordFailure failure = failures.get(index++);
            if (failure != null) {
                allRefused.put(position, failure);
            }
        }
        return new RecordRange(listener, from, to, allRefused);
    }

    /** Tells the listener that the carried records were written or, if there is a failure, were not. */
    public void report(long baseOffset, long logAppendTimeMillis, @Nullable RecordFailure failure) {
        int start = from;
        long offset = baseOffset;
        while (start < to) {
            int end = refused.isEmpty() || refused.lastKey() < start
                    ? to
                    : refused.tailMap(start).firstKey();
            if (end == start) {
                listener.onFailed(start, ++end, Objects.requireNonNull(refused.get(start)));
            } else if (failure != null) {
                listener.onFailed(start, end, failure);
            } else {
                listener.onAcknowledged(start, end, offset, logAppendTimeMillis);
                offset = offset < 0 ? -1 : offset + end - start;
            }
            start = end;
        }
    }

    /** The position of the next carried record after {@code carried} of them, or else the end. */
    private int skip(int start, int carried) {
        int position = start;
        for (int left = carried; position < to && (left > 0 || refused.containsKey(position)); position++) {
            left -= refused.containsKey(position) ? 0 : 1;
        }
        return position;
    }
}
