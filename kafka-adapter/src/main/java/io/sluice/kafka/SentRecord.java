package io.sluice.kafka;

import io.sluice.producer.DeliveryException;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.completion.CallbackRunner;
import io.sluice.producer.internal.completion.RecordFailure;
import io.sluice.producer.internal.completion.RecordFuture;
import io.sluice.producer.internal.completion.RecordOwner;
import io.sluice.producer.internal.completion.RecordPromise;
import io.sluice.producer.internal.completion.WrittenRange;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The adapter's one object for a record: what the core tells the outcome, and the future that the application holds. Most
 * records are never waited for, so a future of the core's is made only for one that is, or that fails.
 */
final class SentRecord implements RecordPromise, Future<RecordMetadata> {
    private static final AtomicReferenceFieldUpdater<SentRecord, Object> OUTCOME =
            AtomicReferenceFieldUpdater.newUpdater(SentRecord.class, Object.class, "outcome");

    private final OutcomeTranslator outcomes;
    private final long timestampMillis;
    private final int keyBytes;
    private final int valueBytes;
    private @Nullable Callback callback;
    private @Nullable RecordOwner owner;
    private int position;

    /** Set once: to the {@link WrittenRange} that the record is in, or to a {@link RecordFuture}. */
    private volatile @Nullable Object outcome;

    /** Sizes are -1 for a null key or value. */
    SentRecord(
            OutcomeTranslator outcomes,
            long timestampMillis,
            int keyBytes,
            int valueBytes,
            @Nullable Callback callback) {
        this.outcomes = outcomes;
        this.timestampMillis = timestampMillis;
        this.keyBytes = keyBytes;
        this.valueBytes = valueBytes;
        this.callback = callback;
    }

    int keyBytes() {
        return keyBytes;
    }

    int valueBytes() {
        return valueBytes;
    }

    @Override
    public long timestampMillis() {
        return timestampMillis;
    }

    @Override
    public int bookkeepingBytes() {
        return BOOKKEEPING_BYTES + OutcomeTranslator.bytesRetainedBy(callback);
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
        if (callback != null) callBack(metadataIn(range), null);
        if (!OUTCOME.compareAndSet(this, null, range) && outcome instanceof RecordFuture awaited) {
            awaited.place(Objects.requireNonNull(owner), position);
            awaited.succeed(range);
        }
    }

    @Override
    public void fail(TopicPartition partition, RecordFailure failure) {
        DeliveryException exception = failure.toException(describe(partition));
        if (callback != null) callBack(outcomes.translate(describe(partition)), ApacheErrors.translate(exception));
        RecordFuture future = future();
        future.place(Objects.requireNonNull(owner), position); // so that it lets go of its batch
        future.completeExceptionally(exception);
    }

    @Override
    public boolean mayBlockIfRefused() {
        return true;
    }

    @Override
    public io.sluice.producer.RecordMetadata describe(TopicPartition partition) {
        return new io.sluice.producer.RecordMetadata(partition, -1, timestampMillis, keyBytes, valueBytes);
    }

    @Override
    public RecordMetadata get() throws InterruptedException, ExecutionException {
        try {
            return outcomes.translate(future().get());
        } catch (ExecutionException e) {
            throw translated(e);
        }
    }

    @Override
    public RecordMetadata get(long timeout, TimeUnit unit)
            throws InterruptedException, ExecutionException, TimeoutException {
        try {
            return outcomes.translate(future().get(timeout, unit));
        } catch (ExecutionException e) {
            throw translated(e);
        }
    }

    @Override
    public boolean isDone() {
        Object known = outcome;
        return known instanceof RecordFuture future ? future.isDone() : known != null;
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        return false;
    }

    @Override
    public boolean isCancelled() {
        return false;
    }

    /** A stage of the core's future, so that waiting for it ends the linger too, and is refused inside a callback. */
    CompletableFuture<RecordMetadata> toCompletableFuture() {
        return ApacheFutures.translate(future(), outcomes::translate);
    }

    @Override
    public RecordFuture future() {
        if (outcome instanceof RecordFuture existing) return existing;
        RecordFuture made = new RecordFuture(timestampMillis, keyBytes, valueBytes, null);
        made.place(Objects.requireNonNull(owner), position);
        if (OUTCOME.compareAndSet(this, null, made)) return made;
        if (!(outcome instanceof WrittenRange range)) return future();
        made.place(owner, position); // it may have moved into a batch meanwhile
        made.succeed(range);
        return made;
    }

    private RecordMetadata metadataIn(WrittenRange range) {
        return new RecordMetadata(
                outcomes.partition(range.partition().topic(), range.partition().partition()),
                range.offsetAt(position),
                0,
                range.timestampOf(timestampMillis),
                keyBytes,
                valueBytes);
    }

    /** The callback is dropped first, so that it runs once even if the telling is repeated. */
    private void callBack(RecordMetadata metadata, @Nullable Exception failure) {
        Callback once = Objects.requireNonNull(callback);
        callback = null;
        try {
            once.onCompletion(metadata, failure);
        } catch (Throwable thrown) {
            // Apache's send passes on what the callback of a refused record throws, and some programs rely on that.
            boolean isInsideSend = !Objects.requireNonNull(owner).callbacks().isInsideCallback();
            if (isInsideSend) throw thrown;
            CallbackRunner.logThrown(thrown);
        }
    }

    private static ExecutionException translated(ExecutionException failure) {
        return new ExecutionException(ApacheErrors.translate(Objects.requireNonNullElse(failure.getCause(), failure)));
    }
}
