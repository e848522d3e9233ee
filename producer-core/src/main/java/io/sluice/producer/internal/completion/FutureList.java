package io.sluice.producer.internal.completion;

import io.sluice.producer.TopicPartition;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The futures of one batch, in order, in a chain of small arrays. Each knows its own position in the batch. */
final class FutureList {
    /** So many futures are fetched into the cache together, before any of them is completed. */
    private static final int FETCH_AHEAD = 64;

    private static final RecordFuture[] NONE = {};

    /** All but the last are full. */
    private final List<RecordFuture[]> segments = new ArrayList<>(0);

    private RecordFuture[] tail = NONE;
    private int tailSize;

    /** Bookkeeping that has been paid for and not used. */
    private int creditBytes;

    // The next future to tell. It is kept here, so that running out of memory repeats nothing.
    private int nextSegment;
    private int nextIndex;

    boolean hasRoomFor(int bookkeepingBytes) {
        return tailSize < tail.length && bookkeepingBytes <= creditBytes;
    }

    void makeRoom(int records, int bookkeepingBytes) {
        if (tailSize == tail.length) {
            RecordFuture[] segment = new RecordFuture[records];
            segments.add(segment);
            tail = segment;
            tailSize = 0;
        }
        creditBytes += records * bookkeepingBytes;
    }

    void add(RecordFuture future, int bookkeepingBytes) {
        tail[tailSize++] = future;
        creditBytes -= bookkeepingBytes;
    }

    /** Tells the futures up to position {@code to} their offsets, of which {@code firstOffset} is that of {@code from}. */
    void succeed(
            int from,
            int to,
            TopicPartition partition,
            long firstOffset,
            long appendTimeMillis,
            CallbackRunner runner) {
        for (RecordFuture future = nextBefore(to, runner); future != null; future = nextBefore(to, runner)) {
            future.succeed(partition, firstOffset < 0 ? -1 : firstOffset + future.position - from, appendTimeMillis);
            nextIndex++;
        }
    }

    void fail(int to, TopicPartition partition, RecordFailure failure, CallbackRunner runner) {
        for (RecordFuture future = nextBefore(to, runner); future != null; future = nextBefore(to, runner)) {
            future.fail(partition, failure);
            nextIndex++;
        }
    }

    private @Nullable RecordFuture nextBefore(int position, CallbackRunner runner) {
        if (nextSegment < segments.size() && nextIndex == segments.get(nextSegment).length) {
            nextSegment++;
            nextIndex = 0;
        }
        if (nextSegment == segments.size()) {
            return null;
        }
        RecordFuture[] segment = segments.get(nextSegment);
        if (nextIndex % FETCH_AHEAD == 0) {
            disown(segment, runner);
        }
        RecordFuture future = segment[nextIndex];
        return future != null && future.position < position ? future : null;
    }

    /**
     * The application may keep a future, which must not keep its batch. Doing this ahead also fetches the futures, which
     * another core wrote last: completing one is a fence, so that loop would wait out each cache miss in turn.
     */
    private void disown(RecordFuture[] segment, CallbackRunner runner) {
        for (int i = nextIndex; i < Math.min(segment.length, nextIndex + FETCH_AHEAD) && segment[i] != null; i++) {
            segment[i].owner = runner;
        }
    }
}
