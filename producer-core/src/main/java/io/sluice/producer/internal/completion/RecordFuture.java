package io.sluice.producer.internal.completion;

import io.sluice.producer.Callback;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The one object that is kept per record: its future, its callback, and what its metadata will need. */
public final class RecordFuture extends WatchedFuture<RecordMetadata> {
    /** This object, which takes 48 bytes, its place in a {@link RecordChain}, and a share of a small callback. */
    public static final int BOOKKEEPING_BYTES = 64;

    @SuppressWarnings("UnusedVariable") // see fetchForWriting
    private int fetched;

    private final long timestampMillis;
    private final int keyBytes;
    private final int valueBytes;
    private @Nullable Callback callback;

    /** Waiters read this without a lock. An old holder does as well as the new one for what they tell it. */
    @Nullable
    Holder holder;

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

    /** What the record takes of the budget beside its encoded bytes. */
    public int bookkeepingBytes() {
        return BOOKKEEPING_BYTES + (callback instanceof RetainingCallback retaining ? retaining.retainedBytes() : 0);
    }

    /** The record as a failure's callback sees it. */
    public RecordMetadata withoutOffset(TopicPartition partition) {
        return new RecordMetadata(partition, -1, timestampMillis, keyBytes, valueBytes);
    }

    public void heldBy(Holder newHolder) {
        holder = newHolder;
    }

    /** A record cannot be called back: a broker may have it already. */
    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        return false;
    }

    @Override
    RecordFuture source() {
        return this;
    }

    void beforeWaiting() {
        Holder current = holder;
        if (current != null) {
            current.beforeWaiting();
        }
    }

    /**
     * Asks the CPU for this object and its callback, which another core wrote last. Completing a future is a fence, so a
     * loop that only completed them would wait out each cache miss in turn. Without fences they miss side by side.
     */
    void fetchForWriting() {
        fetched = bookkeepingBytes(); // which reads the callback's class
    }

    void succeed(TopicPartition partition, long offset, long logAppendTimeMillis) {
        long timestamp = logAppendTimeMillis < 0 ? timestampMillis : logAppendTimeMillis;
        RecordMetadata metadata = new RecordMetadata(partition, offset, timestamp, keyBytes, valueBytes);
        Callbacks.call(callback, metadata, null);
        complete(metadata);
        letGo();
    }

    void fail(TopicPartition partition, RecordFailure failure) {
        RecordMetadata metadata = withoutOffset(partition);
        Exception exception = failure.toException(metadata);
        Callbacks.call(callback, metadata, exception);
        completeExceptionally(exception);
        letGo();
    }

    /** The application may keep this future, which must not keep the batch and its other records. */
    private void letGo() {
        callback = null;
        holder = holder == null ? null : holder.callbacks(); // a stage derived from this may yet be waited for
    }
}
