package io.sluice.producer.internal.completion;

import io.sluice.producer.Callback;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.TopicPartition;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The one object that {@code send} keeps per record: its future, its callback, and what its metadata will need. */
public final class RecordFuture extends WatchedFuture<RecordMetadata> implements RecordPromise {
    private final long timestampMillis;
    private final int keyBytes;
    private final int valueBytes;
    private @Nullable Callback callback;
    private @Nullable RecordOwner owner;
    private int position;

    /** Sizes are -1 for a null key or value. */
    public RecordFuture(long timestampMillis, int keyBytes, int valueBytes, @Nullable Callback callback) {
        this.timestampMillis = timestampMillis;
        this.keyBytes = keyBytes;
        this.valueBytes = valueBytes;
        this.callback = callback;
    }

    /** A send cannot be cancelled: a broker may have the record already. */
    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        return false;
    }

    @Override
    public long timestampMillis() {
        return timestampMillis;
    }

    @Override
    public int bookkeepingBytes() {
        return BOOKKEEPING_BYTES + (callback instanceof RetainingCallback retaining ? retaining.retainedBytes() : 0);
    }

    @Override
    public int position() {
        return position;
    }

    @Override
    public void place(RecordOwner newOwner, int newPosition) {
        owner = newOwner;
        position = newPosition;
    }

    @Override
    public void succeed(WrittenRange range) {
        RecordMetadata metadata = new RecordMetadata(
                range.partition(), range.offsetAt(position), range.timestampOf(timestampMillis), keyBytes, valueBytes);
        callBack(metadata, null);
        complete(metadata);
    }

    @Override
    public void fail(TopicPartition partition, RecordFailure failure) {
        RecordMetadata metadata = describe(partition);
        Exception exception = failure.toException(metadata);
        callBack(metadata, exception);
        completeExceptionally(exception);
    }

    @Override
    public RecordMetadata describe(TopicPartition partition) {
        return new RecordMetadata(partition, -1, timestampMillis, keyBytes, valueBytes);
    }

    @Override
    public RecordFuture future() {
        return this;
    }

    @Override
    RecordFuture source() {
        return this;
    }

    /** The record must have been accepted. */
    CallbackRunner callbacks() {
        return Objects.requireNonNull(owner).callbacks();
    }

    /** Throws if this thread is in a callback, where the wait could never end. */
    void beforeWaiting() {
        RecordOwner current = owner;
        if (current != null) {
            current.callbacks().forbidInsideCallback("Waiting for a record's future");
            current.onAwaited();
        }
    }

    /** The callback is dropped first, so that it runs once even if the telling is repeated. */
    private void callBack(RecordMetadata metadata, @Nullable Exception exception) {
        Callback once = callback;
        if (once != null) {
            callback = null;
            try {
                once.onCompletion(metadata, exception);
            } catch (Throwable thrown) {
                CallbackRunner.logThrown(thrown);
            }
        }
    }
}
