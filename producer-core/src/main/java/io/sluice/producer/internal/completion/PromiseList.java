package io.sluice.producer.internal.completion;

import io.sluice.producer.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The promises of one batch, in order, in a chain of small arrays. Each knows its own position in the batch. */
final class PromiseList {
    /** So many promises are fetched into the cache together, before any of them is completed. */
    private static final int FETCH_AHEAD = 64;

    /** Some promises, and the link to the next. All but the last are full. */
    private static final class Segment {
        final RecordPromise[] promises;

        @Nullable
        Segment next;

        Segment(int records) {
            promises = new RecordPromise[records];
        }
    }

    private static final RecordPromise[] NONE = {};

    private @Nullable Segment last;
    private RecordPromise[] tail = NONE;
    private int tailSize;

    /** Bookkeeping that has been paid for and not used. */
    private int creditBytes;

    // Which promise is to be completed next. After an OutOfMemoryError the work goes on from here, and repeats nothing.
    private RecordPromise[] telling = NONE;
    private @Nullable Segment firstUntold;
    private int nextIndex;
    private int fetchedEnd;

    boolean hasRoomFor(int bookkeepingBytes) {
        return tailSize < tail.length && bookkeepingBytes <= creditBytes;
    }

    void makeRoom(int records, int bookkeepingBytes) {
        if (tailSize == tail.length) {
            Segment segment = new Segment(records);
            if (last == null) {
                firstUntold = segment;
            } else {
                last.next = segment;
            }
            last = segment;
            tail = segment.promises;
            tailSize = 0;
        }
        creditBytes += records * bookkeepingBytes;
    }

    void add(RecordPromise promise, int bookkeepingBytes) {
        tail[tailSize++] = promise;
        creditBytes -= bookkeepingBytes;
    }

    /** Completes the promises before position {@code to}. */
    void succeed(int to, WrittenRange range, CallbackRunner runner) {
        while (hasNextBefore(to, runner)) {
            telling[nextIndex].succeed(range);
            nextIndex++;
        }
    }

    void fail(int to, TopicPartition partition, RecordFailure failure, CallbackRunner runner) {
        while (hasNextBefore(to, runner)) {
            telling[nextIndex].fail(partition, failure);
            nextIndex++;
        }
    }

    private boolean hasNextBefore(int position, CallbackRunner runner) {
        return (nextIndex < fetchedEnd || fetchMore(runner)) && telling[nextIndex].position() < position;
    }

    /**
     * Detaches the next promises from their batch, so that a future which the application keeps does not keep the batch.
     * Doing that for many at once also brings them into this core's cache together. Completing a promise is a memory
     * fence, so the loop that does that would wait for each cache miss in turn.
     */
    private boolean fetchMore(CallbackRunner runner) {
        if (nextIndex == telling.length && firstUntold != null) {
            telling = firstUntold.promises;
            firstUntold = firstUntold.next;
            nextIndex = 0;
        }
        fetchedEnd = Math.min(nextIndex + FETCH_AHEAD, firstUntold == null ? tailSize : telling.length);
        for (int i = nextIndex; i < fetchedEnd; i++) {
            telling[i].place(runner, telling[i].position());
        }
        return nextIndex < fetchedEnd;
    }
}
