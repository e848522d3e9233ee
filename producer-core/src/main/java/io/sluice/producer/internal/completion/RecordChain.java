package io.sluice.producer.internal.completion;

import io.sluice.producer.TopicPartition;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The futures of one batch, in order, linked through the futures themselves. A record that a broker has refused stays
 * in its place, so that its callback keeps its turn, but no longer counts. It belongs to whoever has the batch.
 */
public final class RecordChain {
    private record Refused(Failure failure, Holder batch) implements Holder {
        @Override
        public void beforeWaiting() {
            batch.beforeWaiting();
        }

        @Override
        public Callbacks callbacks() {
            return batch.callbacks();
        }
    }

    private @Nullable RecordFuture first;
    private @Nullable RecordFuture last;
    private int count;
    private int bookkeepingBytes;

    /** How many records are still to be written. */
    public int count() {
        return count;
    }

    public int bookkeepingBytes() {
        return bookkeepingBytes;
    }

    public RecordFuture first() {
        return Objects.requireNonNull(first);
    }

    public void add(RecordFuture record, Holder batch) {
        if (last == null) {
            first = record;
        } else {
            last.next = record;
        }
        last = record;
        bookkeepingBytes += record.bookkeepingBytes();
        if (!(record.holder instanceof Refused)) {
            record.holder = batch;
            count++;
        }
    }

    /** Moves the first {@code records} records to the end of another chain, with the refused ones that follow them. */
    public void moveTo(RecordChain other, Holder otherBatch, int records) {
        int remaining = count - records;
        while (first != null && (count > remaining || first.holder instanceof Refused)) {
            RecordFuture record = first;
            first = record.next;
            record.next = null;
            count -= record.holder instanceof Refused ? 0 : 1;
            bookkeepingBytes -= record.bookkeepingBytes();
            other.add(record, otherBatch);
        }
    }

    /** Marks records as failed, by their positions among those that count. */
    public void refuse(Map<Integer, Failure> failures) {
        int position = 0;
        for (RecordFuture record = first; record != null; record = record.next) {
            Failure failure = record.holder instanceof Refused ? null : failures.get(position++);
            if (failure != null) {
                record.holder = new Refused(failure, Objects.requireNonNull(record.holder));
                count--;
            }
        }
    }

    /** Runs the callbacks and completes the futures. An offset or a time of -1 means that the broker gave none. */
    public void succeed(TopicPartition partition, long baseOffset, long logAppendTimeMillis) {
        long offset = baseOffset;
        for (RecordFuture record = takeAll(); record != null; ) {
            RecordFuture next = record.next;
            if (record.holder instanceof Refused refused) {
                record.fail(partition, refused.failure());
            } else {
                record.succeed(partition, baseOffset < 0 ? -1 : offset++, logAppendTimeMillis);
            }
            record = next;
        }
    }

    public void fail(TopicPartition partition, Failure failure) {
        for (RecordFuture record = takeAll(); record != null; ) {
            RecordFuture next = record.next;
            record.fail(partition, record.holder instanceof Refused refused ? refused.failure() : failure);
            record = next;
        }
    }

    private @Nullable RecordFuture takeAll() {
        RecordFuture all = first;
        first = null;
        last = null;
        return all;
    }
}
