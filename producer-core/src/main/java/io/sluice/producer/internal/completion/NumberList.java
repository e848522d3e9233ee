package io.sluice.producer.internal.completion;

import io.sluice.producer.DeliveryException;
import io.sluice.producer.TopicPartition;
import org.jspecify.annotations.Nullable;

/** One writer's records in one batch. Each is a {@code long}: its position in the batch, and its number. */
final class NumberList {
    static final int ENTRY_BYTES = Long.BYTES;

    /** The other bits hold the position, and are enough for a batch of two gigabytes. */
    private static final int NUMBER_BITS = 35;

    private static final long NUMBER_MASK = (1L << NUMBER_BITS) - 1;

    /** Some entries, and the link to the next here or among the writer's spares. All but a list's last are full. */
    static final class Segment {
        final long[] entries;

        @Nullable
        Segment next;

        Segment(int records) {
            entries = new long[records];
        }
    }

    final @Nullable NumberList next;

    private final WriterOutcomes writer;
    private final long firstNumber;
    private @Nullable Segment first;
    private Segment last;
    private long[] tail;
    private int tailSize;
    private int size;

    // Which record is to be reported next. After an OutOfMemoryError the work goes on from here, and repeats nothing.
    private Segment telling;
    private int nextIndex;
    private int told;
    private int unannouncedSuccesses;

    /** Makes a list with room for so many records. */
    NumberList(WriterOutcomes writer, long firstNumber, int records, @Nullable NumberList next) {
        this.writer = writer;
        this.firstNumber = firstNumber;
        this.next = next;
        last = writer.takeSegment(records);
        first = last;
        telling = last;
        tail = last.entries;
    }

    @SuppressWarnings("ReferenceEquality")
    boolean belongsTo(WriterOutcomes someWriter) {
        return writer == someWriter;
    }

    boolean canHold(long number) {
        return number - firstNumber <= NUMBER_MASK;
    }

    boolean hasRoomFor(long number) {
        return tailSize < tail.length && canHold(number);
    }

    void makeRoom(int records) {
        last.next = writer.takeSegment(records);
        last = last.next;
        tail = last.entries;
        tailSize = 0;
    }

    void add(int position, long number) {
        tail[tailSize++] = (long) position << NUMBER_BITS | (number - firstNumber);
        size++;
    }

    /** Tells of the records before position {@code to}. */
    void succeed(int to, WrittenRange range) {
        if (!writer.wantsOffsets() && tailSize > 0 && told < size && positionOf(tail[tailSize - 1]) < to) {
            unannouncedSuccesses += size - told; // the usual case, in which no entry need be read
            told = size;
        }
        while (hasNextBefore(to)) {
            long entry = takeNext();
            unannouncedSuccesses++;
            writer.tellOffset(numberOf(entry), range.partition().partition(), range.offsetAt(positionOf(entry)));
        }
        finishRange();
    }

    void fail(int to, TopicPartition partition, RecordFailure failure) {
        while (hasNextBefore(to)) {
            DeliveryException exception = failure.toException(partition);
            writer.tellFailed(numberOf(takeNext()), exception);
        }
        finishRange();
    }

    private void finishRange() {
        if (told == size) {
            writer.recycle(first);
            first = null;
        }
        int count = unannouncedSuccesses;
        unannouncedSuccesses = 0;
        if (count > 0) {
            writer.tellWritten(count);
        }
    }

    private boolean hasNextBefore(int position) {
        return told < size && positionOf(telling.entries[nextIndex]) < position;
    }

    private long takeNext() {
        long entry = telling.entries[nextIndex++];
        told++;
        if (nextIndex == telling.entries.length && telling.next != null) {
            telling = telling.next;
            nextIndex = 0;
        }
        return entry;
    }

    private long numberOf(long entry) {
        return firstNumber + (entry & NUMBER_MASK);
    }

    private static int positionOf(long entry) {
        return (int) (entry >>> NUMBER_BITS);
    }
}
