package io.sluice.producer.internal.completion;

import io.sluice.producer.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Those who wait to hear of one batch's records: futures from {@code send}, and numbers from writers. Appenders fill it
 * under the partition's lock, and once the batch is sealed it belongs to the completion thread.
 */
public final class BatchRecipients extends IncompleteEntry implements BatchListener, RecordOwner {
    /** This object and its lists, while they are empty. */
    public static final int OVERHEAD_BYTES = 160;

    /** Where the records came from, which gets their memory back. */
    public interface SourceQueue extends RecordOwner {
        TopicPartition partition();

        /** The last of a batch's callbacks has run. This may be repeated, and then the bytes are zero. */
        void onCompleted(BatchRecipients records, long bookkeepingBytes);
    }

    final PromiseList promises = new PromiseList();

    /** One list for each writer that has records here, linked. */
    @Nullable
    NumberList numbers;

    private final SourceQueue source;
    private int size;
    private int told;
    private long bookkeepingBytes = OVERHEAD_BYTES;
    private volatile boolean awaited;
    private volatile boolean sent;

    public BatchRecipients(SourceQueue source) {
        this.source = source;
    }

    /** Notes memory that was reserved for these records, to be given back after their callbacks. */
    public void charge(long bytes) {
        bookkeepingBytes += bytes;
    }

    /** Whether a thread waits on one of the futures. */
    public boolean isAwaited() {
        return awaited;
    }

    @Override
    public void onAwaited() {
        if (!awaited && !sent) {
            awaited = true;
            source.onAwaited();
        }
    }

    @Override
    public CallbackRunner callbacks() {
        return source.callbacks();
    }

    @Override
    public void onSending() {
        sent = true;
    }

    @Override
    public void onAcknowledged(int from, int to, long firstOffset, long logAppendTimeMillis) {
        if (from == told) {
            WrittenRange range = new WrittenRange(source.partition(), from, firstOffset, logAppendTimeMillis);
            promises.succeed(to, range, callbacks());
            for (NumberList list = numbers; list != null; list = list.next) {
                list.succeed(to, range);
            }
        }
        onTold(from, to);
    }

    @Override
    public void onFailed(int from, int to, RecordFailure failure) {
        if (from == told) {
            promises.fail(to, source.partition(), failure, callbacks());
            for (NumberList list = numbers; list != null; list = list.next) {
                list.fail(to, source.partition(), failure);
            }
        }
        onTold(from, to);
    }

    /** What the Sender knew of each attempt is lost, so whatever it ever sent may have been written. */
    @Override
    protected void failRemaining(RecordFailure failure) {
        onFailed(told, size, failure.after(sent ? 1 : 0, sent));
    }

    int takePosition() {
        return size++;
    }

    @Nullable
    NumberList numbersOf(WriterOutcomes writer) {
        NumberList list = numbers;
        while (list != null && !list.belongsTo(writer)) {
            list = list.next;
        }
        return list;
    }

    private void onTold(int from, int to) {
        if (from == told) {
            told = to;
        }
        if (told == size) {
            long bytes = bookkeepingBytes;
            bookkeepingBytes = 0;
            source.onCompleted(this, bytes);
        }
    }
}
