package io.sluice.producer.internal.completion;

import io.sluice.producer.Reason;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.network.Clock;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs users' callbacks away from the Sender, and knows which threads are inside one and so must not wait. */
public final class CallbackRunner implements RecordOwner {
    private static final Logger LOG = LoggerFactory.getLogger(CallbackRunner.class);

    /** A callback that resends a refused record is called again from inside itself. Deeper calls go to the completion thread. */
    private static final int MAX_DEPTH = 8;

    private static final int MAX_DEFERRED_REFUSALS = 100_000;

    // A thread's counts: of the callbacks that it is inside, and of those among them that must not block.
    private static final int DEPTH = 0;
    private static final int NON_BLOCKING = 1;

    private final Executor completionThread;
    private final Clock clock;
    private final BooleanSupplier isInsideListener;
    private final CallbackWatch watch = new CallbackWatch();

    /** A plain array, as an object of ours on a container's thread would keep an undeployed application's classes. */
    @SuppressWarnings("ThreadLocalUsage") // one per producer, as a callback may send through another
    private final ThreadLocal<int[]> nesting = new ThreadLocal<>() {
        @Override
        protected int[] initialValue() {
            return new int[2];
        }
    };

    private final AtomicInteger deferredRefusals = new AtomicInteger();

    /** The executor must run its tasks one at a time, in order. */
    public CallbackRunner(Executor completionThread, Clock clock) {
        this(completionThread, clock, () -> false);
    }

    /** {@code isInsideListener} tells whether a thread runs a listener of this producer, perhaps for another engine. */
    public CallbackRunner(Executor completionThread, Clock clock, BooleanSupplier isInsideListener) {
        this.isInsideListener = isInsideListener;
        this.completionThread = completionThread;
        this.clock = clock;

        preloadFailures();
    }

    public CallbackWatch watch() {
        return watch;
    }

    /** Has the completion thread run these. Each tells records their outcomes, and can be repeated. Sender thread only. */
    public void submit(List<Runnable> completions) {
        completionThread.execute(() -> {
            watch.onStarting();
            for (int i = 0; i < completions.size(); i++) {
                runToTheEnd(completions.get(i));
                watch.onCompleted();
            }
        });
        watch.onSubmitted(completions.size());
    }

    /** Fails a record that was never accepted: on the caller's thread, unless that would recurse too deep. */
    public void refuse(Recipient record, TopicPartition partition, RecordFailure failure) {
        Recipient kept = record.keepFor(this);
        Runnable telling = () -> kept.fail(partition, failure);
        if (nesting.get()[DEPTH] < MAX_DEPTH) {
            runNested(telling, record.mayBlockIfRefused());
            return;
        }
        if (deferredRefusals.get() >= MAX_DEFERRED_REFUSALS) {
            throw new IllegalStateException("Callbacks have resent " + MAX_DEFERRED_REFUSALS
                    + " records that were refused again at once (" + failure.reason() + "); resend later, or give up");
        }
        completionThread.execute(() -> {
            deferredRefusals.decrementAndGet();
            runToTheEnd(telling);
        });
        deferredRefusals.incrementAndGet();
    }

    /** Has the completion thread run users' code, under the rules for callbacks. Any thread. */
    public void runLater(Runnable work) {
        completionThread.execute(() -> runToTheEnd(work));
    }

    /** Runs users' code on this thread, under the rules for callbacks. */
    public void runAsCallback(Runnable work) {
        runNested(work, false);
    }

    /** Whether this thread is inside a callback that must not wait for the producer. */
    public boolean isInsideCallback() {
        return nesting.get()[NON_BLOCKING] > 0 || isInsideListener.getAsBoolean();
    }

    /** Throws if this thread is in a callback, where {@code call} would wait for that very callback to return. */
    public void forbidInsideCallback(String call) {
        if (isInsideCallback()) {
            throw new IllegalStateException(
                    call + " cannot be used inside a callback, where it could wait for ever; do it on another thread");
        }
    }

    @Override
    public void onAwaited() {
        // It owns only records whose outcomes are being told.
    }

    @Override
    public CallbackRunner callbacks() {
        return this;
    }

    /** Even after an Error in a callback, the records behind that one are owed their outcomes. */
    public static void logThrown(Throwable thrown) {
        try {
            LOG.error("A callback threw; the record's outcome stands", thrown);
        } catch (OutOfMemoryError noRoomToLog) {
            // The log line is dropped, so that the remaining records still get their outcomes.
        }
    }

    private void runNested(Runnable work, boolean mayBlock) {
        int[] counts = nesting.get();
        int nonBlocking = mayBlock ? 0 : 1;
        counts[DEPTH]++;
        counts[NON_BLOCKING] += nonBlocking;
        try {
            work.run();
        } finally {
            counts[DEPTH]--;
            counts[NON_BLOCKING] -= nonBlocking;
        }
    }

    /** If the heap is full, waits for it to clear: records are owed their outcomes all the same. */
    private void runToTheEnd(Runnable completion) {
        while (true) {
            try {
                runAsCallback(completion);
                return;
            } catch (OutOfMemoryError heapIsFull) {
                clock.awaitMemory();
            }
        }
    }

    /** A class whose initializer runs out of memory is lost for good, and these are needed most when memory is short. */
    private static void preloadFailures() {
        var unused = new RecordFailure(Reason.PRODUCER_FAILED, "").toException(new TopicPartition("", 0));
    }
}
