package io.sluice.producer.internal.network;

import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** Keeps blocking work and users' code off the Sender thread, and brings the outcome back to it. */
public final class Offload {
    /** Gets exactly one call, on the Sender thread. */
    public interface Callback<T> {
        void onResult(T result, long nowNanos);

        void onFailure(Throwable cause, long nowNanos);
    }

    private final Executor workers;
    private final Consumer<LongConsumer> senderThread;

    /**
     * @param workers runs the work; one stuck task must not hold up the others
     * @param senderThread queues a task for the Sender thread, which later passes it the time; callable from any thread
     */
    public Offload(Executor workers, Consumer<LongConsumer> senderThread) {
        this.workers = workers;
        this.senderThread = senderThread;
    }

    public <T> void run(Callable<T> blockingWork, Callback<T> callback) {
        Job<T> job = new Job<>(blockingWork, callback);
        try {
            workers.execute(job);
        } catch (RejectedExecutionException e) {
            job.report(e);
        }
    }

    /** For tidying up, whose outcome nobody needs. */
    public void runAndForget(Runnable blockingWork) {
        try {
            workers.execute(blockingWork);
        } catch (RejectedExecutionException ignored) {
            // The producer is closing, and the garbage collector will do the rest.
        }
    }

    private final class Job<T> implements Runnable {
        private final Callable<T> work;
        private final Callback<T> callback;

        Job(Callable<T> work, Callback<T> callback) {
            this.work = work;
            this.callback = callback;
        }

        @Override
        public void run() {
            T result;
            try {
                result = work.call();
            } catch (Throwable e) { // a plug-in's NoClassDefFoundError must be reported like any other failure
                report(e);
                return;
            }
            senderThread.accept(nowNanos -> callback.onResult(result, nowNanos));
        }

        void report(Throwable cause) {
            senderThread.accept(nowNanos -> callback.onFailure(cause, nowNanos));
        }
    }
}
