package io.sluice.producer.internal.completion;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A future that says when a thread is about to wait for it, or for any stage derived from it. */
abstract class WatchedFuture<T> extends CompletableFuture<T> {
    /** The record's own future, at the start of the chain of stages, or null if nothing waits for a record. */
    abstract @Nullable RecordFuture source();

    @Override
    public final T get() throws InterruptedException, ExecutionException {
        announceWait();
        return super.get();
    }

    @Override
    public final T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        announceWait();
        return super.get(timeout, unit);
    }

    @Override
    public final T join() {
        announceWait();
        return super.join();
    }

    @Override
    public final <U> CompletableFuture<U> newIncompleteFuture() {
        return new Stage<>(source());
    }

    private void announceWait() {
        RecordFuture record = isDone() ? null : source();
        if (record != null) {
            record.beforeWaiting();
        }
    }

    private static final class Stage<T> extends WatchedFuture<T> {
        private final @Nullable RecordFuture source;

        Stage(@Nullable RecordFuture source) {
            this.source = source;
        }

        @Override
        @Nullable
        RecordFuture source() {
            return source;
        }
    }
}
