package io.sluice.producer.internal.completion;

import io.sluice.producer.TopicPartition;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The futures of one batch, in order, in a chain of small arrays. A record that a broker has refused stays in its place,
 * so that its callback keeps its turn, but no longer counts. It belongs to whoever has the batch.
 */
public final class RecordChain {
    private static final int MIN_SEGMENT_RECORDS = 2;
    private static final int MAX_SEGMENT_RECORDS = 64;
    private static final RecordFuture[] NO_RECORDS = {};

    private record Refused(RecordFailure failure, Holder batch) implements Holder {
        @Override
        public void beforeWaiting() {
            batch.beforeWaiting();
        }

        @Override
        public Callbacks callbacks() {
            return batch.callbacks();
        }
    }

    /** All but the last are full. */
    private final List<RecordFuture[]> segments = new ArrayList<>(1);

    private RecordFuture[] tail = NO_RECORDS;
    private int tailSize;
    private int count;
    private int bookkeepingBytes;

    /** The records that have yet to move, once a split has begun. */
    private @Nullable ArrayDeque<RecordFuture> leaving;

    /** How many records are still to be written. */
    public int count() {
        return count;
    }

    public int bookkeepingBytes() {
        return bookkeepingBytes;
    }

    public RecordFuture first() {
        return segments.get(0)[0];
    }

    public void add(RecordFuture record, Holder batch) {
        if (tailSize == tail.length) {
            addSegment();
        }
        tail[tailSize++] = record;
        bookkeepingBytes += record.bookkeepingBytes();
        if (!(record.holder instanceof Refused)) {
            record.holder = batch;
            count++;
        }
    }

    /** Moves the next {@code records} records to another chain, with the refused ones that follow them. */
    public void moveTo(RecordChain other, Holder otherBatch, int records) {
        if (leaving == null) {
            leaving = new ArrayDeque<>(all());
            clear();
        }
        int remaining = count - records;
        while (!leaving.isEmpty() && (count > remaining || leaving.element().holder instanceof Refused)) {
            RecordFuture record = leaving.remove();
            count -= record.holder instanceof Refused ? 0 : 1;
            bookkeepingBytes -= record.bookkeepingBytes();
            other.add(record, otherBatch);
        }
    }

    /** Marks records as failed, by their positions among those that count. */
    public void refuse(Map<Integer, RecordFailure> failures) {
        int position = 0;
        for (RecordFuture record : all()) {
            RecordFailure failure = record.holder instanceof Refused ? null : failures.get(position++);
            if (failure != null) {
                record.holder = new Refused(failure, Objects.requireNonNull(record.holder));
                count--;
            }
        }
    }

    /** Runs the callbacks and completes the futures. An offset or a time of -1 means that the broker gave none. */
    public void succeed(TopicPartition partition, long baseOffset, long logAppendTimeMillis) {
        long offset = baseOffset;
        for (RecordFuture[] segment : segments) {
            int size = sizeOf(segment);
            for (int i = 0; i < size; i++) {
                segment[i].fetchForWriting();
            }
            for (int i = 0; i < size; i++) {
                if (segment[i].holder instanceof Refused refused) {
                    segment[i].fail(partition, refused.failure());
                } else {
                    segment[i].succeed(partition, baseOffset < 0 ? -1 : offset++, logAppendTimeMillis);
                }
            }
        }
        clear();
    }

    public void fail(TopicPartition partition, RecordFailure failure) {
        for (RecordFuture record : all()) {
            record.fail(partition, record.holder instanceof Refused refused ? refused.failure() : failure);
        }
        clear();
    }

    private void addSegment() {
        RecordFuture[] segment =
                new RecordFuture[Math.max(MIN_SEGMENT_RECORDS, Math.min(MAX_SEGMENT_RECORDS, 4 * tail.length))];
        segments.add(segment);
        tail = segment;
        tailSize = 0;
    }

    @SuppressWarnings("ReferenceEquality") // the very array, not an equal one
    private int sizeOf(RecordFuture[] segment) {
        return segment == tail ? tailSize : segment.length;
    }

    private List<RecordFuture> all() {
        List<RecordFuture> records = new ArrayList<>(count);
        for (RecordFuture[] segment : segments) {
            records.addAll(Arrays.asList(segment).subList(0, sizeOf(segment)));
        }
        return records;
    }

    private void clear() {
        segments.clear();
        tail = NO_RECORDS;
        tailSize = 0;
    }
}
