package io.sluice.producer.internal.mock;

import io.sluice.producer.Callback;
import io.sluice.producer.DeliveryException;
import io.sluice.producer.InterruptException;
import io.sluice.producer.RecordMetadata;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs callbacks on the threads that call the mock, under the real producer's rules: one at a time, in order, never
 * inside one another, and with no waiting inside them.
 */
public final class MockCallbacks {
    private static final Logger LOG = LoggerFactory.getLogger(MockCallbacks.class);

    private final Queue<Runnable> due = new ConcurrentLinkedQueue<>();

    /** Held by the thread that is running callbacks. */
    private final ReentrantLock turn = new ReentrantLock();

    /** Makes a record's future. */
    public CompletableFuture<RecordMetadata> newFuture() {
        return new GuardedFuture<>() {
            @Override
            public boolean cancel(boolean mayInterruptIfRunning) {
                return false;
            }
        };
    }

    /** Queues an outcome for the next {@link #runDue}. */
    public void add(
            @Nullable Callback callback,
            CompletableFuture<RecordMetadata> future,
            RecordMetadata metadata,
            @Nullable DeliveryException failure) {
        due.add(() -> {
            try {
                if (callback != null) {
                    callback.onCompletion(metadata, failure);
                }
            } catch (Throwable thrown) {
                LOG.error("A callback threw; the record's outcome stands", thrown);
            }
            if (failure == null) {
                future.complete(metadata);
            } else {
                future.completeExceptionally(failure);
            }
        });
    }

    /** Runs what is queued, or leaves it to the thread that is in a callback now, which may be this one. */
    public void runDue() {
        while (!isInsideCallback() && !due.isEmpty() && turn.tryLock()) {
            runAndUnlock();
        }
    }

    /** Like {@link #runDue}, but waits for another thread's callbacks. Returns false if they outlast the limit. */
    public boolean awaitDue(long limitNanos) {
        try {
            if (!turn.tryLock() && !turn.tryLock(limitNanos, TimeUnit.NANOSECONDS)) {
                return false;
            }
        } catch (InterruptedException interrupted) {
            throw new InterruptException("Interrupted while waiting for a callback", interrupted);
        }
        runAndUnlock();
        runDue();
        return true;
    }

    public boolean isInsideCallback() {
        return turn.isHeldByCurrentThread();
    }

    public void forbidInsideCallback(String call) {
        if (isInsideCallback()) {
            throw new IllegalStateException(
                    call + " cannot be used inside a callback, where it could wait for ever; do it on another thread");
        }
    }

    private void runAndUnlock() {
        try {
            for (Runnable next = due.poll(); next != null; next = due.poll()) {
                next.run();
            }
        } finally {
            turn.unlock();
        }
    }

    /** Throws where a callback would wait for it, or for a stage derived from it. */
    private class GuardedFuture<T> extends CompletableFuture<T> {
        @Override
        public T get() throws InterruptedException, ExecutionException {
            checkMayWait();
            return super.get();
        }

        @Override
        public T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
            checkMayWait();
            return super.get(timeout, unit);
        }

        @Override
        public T join() {
            checkMayWait();
            return super.join();
        }

        @Override
        public <U> CompletableFuture<U> newIncompleteFuture() {
            return new GuardedFuture<>();
        }

        private void checkMayWait() {
            if (!isDone()) {
                forbidInsideCallback("Waiting for a record's future");
            }
        }
    }
}
