package io.sluice.producer.internal.completion;

import io.sluice.producer.DeliveryException;
import io.sluice.producer.TopicPartition;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One writer's records in one batch. Each is a {@code long}: its position in the batch, and its number. */
final class NumberList {
    static final int ENTRY_BYTES = Long.BYTES;

    /** The other bits hold the position, and are enough for a batch of two gigabytes. */
    private static final int NUMBER_BITS = 35;

    private static final long NUMBER_MASK = (1L << NUMBER_BITS) - 1;
    private static final long[] NONE = {};

    final @Nullable NumberList next;

    private final WriterOutcomes writer;
    private final long firstNumber;

    /** All but the last are full. */
    private final List<long[]> segments = new ArrayList<>(1);

    private long[] tail = NONE;
    private int tailSize;
    private int size;

    // How far the telling is. It is kept here, so that running out of memory repeats nothing.
    private int told;
    private int nextSegment;
    private int nextIndex;
    private int unannouncedSuccesses;

    NumberList(WriterOutcomes writer, long firstNumber, @Nullable NumberList next) {
        this.writer = writer;
        this.firstNumber = firstNumber;
        this.next = next;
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
        long[] segment = writer.takeSegment(records);
        segments.add(segment);
        tail = segment;
        tailSize = 0;
    }

    void add(int position, long number) {
        tail[tailSize++] = (long) position << NUMBER_BITS | (number - firstNumber);
        size++;
    }

    void succeed(int from, int to, TopicPartition partition, long firstOffset) {
        if (!writer.wantsOffsets() && told < size && positionOf(tail[tailSize - 1]) < to) {
            unannouncedSuccesses += size - told; // the usual case, in which no entry need be read
            told = size;
        }
        while (hasNextBefore(to)) {
            long entry = takeNext();
            unannouncedSuccesses++;
            writer.tellOffset(
                    numberOf(entry),
                    partition.partition(),
                    firstOffset < 0 ? -1 : firstOffset + positionOf(entry) - from);
        }
        announceSuccesses();
        recycleIfAllTold();
    }

    void fail(int to, TopicPartition partition, RecordFailure failure) {
        announceSuccesses();
        while (hasNextBefore(to)) {
            DeliveryException exception = failure.toException(partition);
            writer.tellFailed(numberOf(takeNext()), exception);
        }
        recycleIfAllTold();
    }

    private void announceSuccesses() {
        int count = unannouncedSuccesses;
        unannouncedSuccesses = 0;
        if (count > 0) {
            writer.tellWritten(count);
        }
    }

    private boolean hasNextBefore(int position) {
        return told < size && positionOf(segments.get(nextSegment)[nextIndex]) < position;
    }

    private long takeNext() {
        long[] segment = segments.get(nextSegment);
        long entry = segment[nextIndex++];
        told++;
        if (nextIndex == segment.length) {
            nextSegment++;
            nextIndex = 0;
        }
        return entry;
    }

    private void recycleIfAllTold() {
        if (told == size) {
            writer.recycle(segments);
        }
    }

    private long numberOf(long entry) {
        return firstNumber + (entry & NUMBER_MASK);
    }

    private static int positionOf(long entry) {
        return (int) (entry >>> NUMBER_BITS);
    }
}
