package io.sluice.producer.internal.completion;

import io.sluice.producer.Callback;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The one object that {@code send} keeps per record: its future, its callback, and what its metadata will need. */
public final class RecordFuture extends WatchedFuture<RecordMetadata> implements Recipient {
    /** This object, which takes 48 bytes, its place in a {@link FutureList}, and a share of a small callback. */
    public static final int BOOKKEEPING_BYTES = 64;

    private final long timestampMillis;
    private final int keyBytes;
    private final int valueBytes;
    private @Nullable Callback callback;

    /** Its place in its batch. */
    int position;

    /** Waiters read this without a lock. A former owner does as well as the present one for what they tell it. */
    @Nullable
    RecordOwner owner;

    /** Sizes are -1 for a null key or value. */
    public RecordFuture(long timestampMillis, int keyBytes, int valueBytes, @Nullable Callback callback) {
        this.timestampMillis = timestampMillis;
        this.keyBytes = keyBytes;
        this.valueBytes = valueBytes;
        this.callback = callback;
    }

    public long timestampMillis() {
        return timestampMillis;
    }

    /** A record cannot be called back: a broker may have it already. */
    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        return false;
    }

    @Override
    public int bookkeepingBytes() {
        return BOOKKEEPING_BYTES + (callback instanceof RetainingCallback retaining ? retaining.retainedBytes() : 0);
    }

    @Override
    public boolean hasRoomIn(PendingRecords batch) {
        return batch.futures.hasRoomFor(bookkeepingBytes());
    }

    @Override
    public void makeRoomIn(PendingRecords batch, int records) {
        batch.futures.makeRoom(records, bookkeepingBytes());
    }

    @Override
    public void join(PendingRecords batch) {
        batch.futures.add(this, bookkeepingBytes());
        position = batch.takePosition();
        owner = batch;
    }

    @Override
    public RecordFuture keepFor(RecordOwner newOwner) {
        owner = newOwner;
        return this;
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

    void succeed(TopicPartition partition, long offset, long logAppendTimeMillis) {
        long timestamp = logAppendTimeMillis < 0 ? timestampMillis : logAppendTimeMillis;
        RecordMetadata metadata = new RecordMetadata(partition, offset, timestamp, keyBytes, valueBytes);
        callBack(metadata, null);
        complete(metadata);
    }

    @Override
    RecordFuture source() {
        return this;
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
