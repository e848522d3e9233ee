package io.sluice.producer.internal.completion;

import io.sluice.producer.DeliveryException;
import io.sluice.producer.OffsetListener;
import io.sluice.producer.WriteListener;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Passes outcomes to one writer's listener, and counts them so that the writer can wait for the last. The monitor guards
 * the count and the spare segments.
 */
public final class WriterOutcomes {
    /** Segments of this size are reused, which is how a busy writer makes no garbage. */
    static final int POOLED_SEGMENT_RECORDS = 512;

    private static final int MAX_SPARE_SEGMENTS = 512;

    private final WriteListener listener;
    private final @Nullable OffsetListener offsets;
    private NumberList.@Nullable Segment spare;
    private int spareSegments;
    private volatile long told;
    private volatile @Nullable Thread waiter;

    public WriterOutcomes(WriteListener listener) {
        this.listener = listener;
        this.offsets = listener instanceof OffsetListener wanted ? wanted : null;
    }

    public boolean hasTold(long records) {
        return told >= records;
    }

    /** Waits until the listener has heard of so many records. */
    public void awaitTold(long records) throws InterruptedException {
        waiter = Thread.currentThread();
        try {
            while (told < records) {
                LockSupport.park(this);
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
            }
        } finally {
            waiter = null;
        }
    }

    public void tellOffset(long number, int partition, long offset) {
        try {
            if (offsets != null) {
                offsets.onOffset(number, partition, offset);
            }
        } catch (Throwable thrown) {
            CallbackRunner.logThrown(thrown);
        }
    }

    public void tellWritten(int records) {
        try {
            listener.onWritten(records);
        } catch (Throwable thrown) {
            CallbackRunner.logThrown(thrown);
        } finally {
            count(records);
        }
    }

    public void tellFailed(long number, DeliveryException failure) {
        try {
            listener.onFailed(number, failure);
        } catch (Throwable thrown) {
            CallbackRunner.logThrown(thrown);
        } finally {
            count(1);
        }
    }

    /** For a writer that is closed, which the application may keep. */
    public synchronized void dropSpareSegments() {
        spare = null;
        spareSegments = MAX_SPARE_SEGMENTS;
    }

    boolean wantsOffsets() {
        return offsets != null;
    }

    synchronized NumberList.Segment takeSegment(int records) {
        NumberList.Segment segment = spare;
        if (segment == null || records != POOLED_SEGMENT_RECORDS) {
            return new NumberList.Segment(records);
        }
        spare = segment.next;
        spareSegments--;
        segment.next = null;
        return segment;
    }

    synchronized void recycle(NumberList.@Nullable Segment first) {
        NumberList.Segment next = first;
        while (next != null) {
            NumberList.Segment segment = next;
            next = segment.next;
            if (segment.entries.length == POOLED_SEGMENT_RECORDS && spareSegments < MAX_SPARE_SEGMENTS) {
                segment.next = spare;
                spare = segment;
                spareSegments++;
            }
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // writers of the count hold the monitor
    synchronized void count(int records) {
        told += records;
        LockSupport.unpark(waiter);
    }
}
