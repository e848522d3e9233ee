package io.sluice.producer.internal.completion;

import io.sluice.producer.Callback;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.TopicPartition;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs users' callbacks away from the Sender, and knows which threads are inside one and so must not wait. */
public final class Callbacks implements Holder {
    private static final Logger LOG = LoggerFactory.getLogger(Callbacks.class);

    /** A callback that resends a refused record is called again from inside itself. This deep, and no deeper. */
    private static final int MAX_DEPTH = 8;

    private static final int MAX_DEFERRED_REFUSALS = 100_000;

    private final Executor completionThread;
    private final ThreadLocal<@Nullable Integer> depth = new ThreadLocal<>();
    private final AtomicInteger deferredRefusals = new AtomicInteger();

    /** The executor must run its tasks one at a time, in order. */
    public Callbacks(Executor completionThread) {
        this.completionThread = completionThread;
    }

    /** Has the completion thread run these, each of which completes some records. */
    public void submit(List<Runnable> completions) {
        completionThread.execute(() -> {
            for (Runnable completion : completions) {
                try {
                    runAsCallback(completion);
                } catch (Throwable failure) { // out of memory, say: the batches behind this one may fare better
                    LOG.error("Some records could not be told their outcome", failure);
                }
            }
        });
    }

    /** Fails a record on this thread. */
    public void fail(RecordFuture record, TopicPartition partition, RecordFailure failure) {
        runAsCallback(() -> record.fail(partition, failure));
    }

    /** Fails a record that was never accepted: on the caller's thread, unless that would recurse too deep. */
    public void refuse(RecordFuture record, TopicPartition partition, RecordFailure failure) {
        record.heldBy(this);
        if (currentDepth() < MAX_DEPTH) {
            fail(record, partition, failure);
            return;
        }
        if (deferredRefusals.incrementAndGet() > MAX_DEFERRED_REFUSALS) {
            deferredRefusals.decrementAndGet();
            throw new IllegalStateException("Callbacks have resent " + MAX_DEFERRED_REFUSALS
                    + " records that were refused again at once (" + failure.reason() + "); resend later, or give up");
        }
        completionThread.execute(() -> {
            deferredRefusals.decrementAndGet();
            fail(record, partition, failure);
        });
    }

    public boolean isInsideCallback() {
        return currentDepth() > 0;
    }

    /** Throws if this thread is in a callback, where {@code call} would wait for that very callback to return. */
    public void forbidInsideCallback(String call) {
        if (isInsideCallback()) {
            throw new IllegalStateException(
                    call + " cannot be used inside a callback, where it could wait for ever; do it on another thread");
        }
    }

    @Override
    public void beforeWaiting() {
        forbidInsideCallback("Waiting for a record's future");
    }

    @Override
    public Callbacks callbacks() {
        return this;
    }

    static void call(@Nullable Callback callback, RecordMetadata metadata, @Nullable Exception exception) {
        try {
            if (callback != null) {
                callback.onCompletion(metadata, exception);
            }
        } catch (Throwable thrown) { // even after an Error, the records behind this one are owed their outcomes
            LOG.error("A callback threw; the record's outcome stands", thrown);
        }
    }

    /** Runs users' code on this thread, under the rules for callbacks. */
    public void runAsCallback(Runnable completion) {
        Integer outer = depth.get();
        depth.set(currentDepth() + 1);
        try {
            completion.run();
        } finally {
            depth.set(outer);
        }
    }

    private int currentDepth() {
        Integer current = depth.get();
        return current == null ? 0 : current;
    }
}
