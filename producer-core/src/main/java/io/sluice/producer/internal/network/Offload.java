package io.sluice.producer.internal.network;

import java.util.concurrent.Callable;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.ObjLongConsumer;

/** Keeps blocking work and users' code off the Sender thread, and brings the outcome back to it. */
public final class Offload {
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

    /** Exactly one of the two consumers is called, on the Sender thread and with the time. */
    public <T> void run(Callable<T> blockingWork, ObjLongConsumer<T> onResult, ObjLongConsumer<Throwable> onFailure) {
        try {
            workers.execute(() -> {
                try {
                    T result = blockingWork.call();
                    senderThread.accept(nowNanos -> onResult.accept(result, nowNanos));
                } catch (Throwable e) { // a plug-in's NoClassDefFoundError must be reported like any other failure
                    senderThread.accept(nowNanos -> onFailure.accept(e, nowNanos));
                }
            });
        } catch (RejectedExecutionException e) {
            senderThread.accept(nowNanos -> onFailure.accept(e, nowNanos));
        }
    }

    /** For work whose outcome nobody needs, such as freeing a resource. */
    public void runAndForget(Runnable blockingWork) {
        try {
            workers.execute(blockingWork);
        } catch (RejectedExecutionException ignored) {
            // The producer is closing, and the garbage collector will do the rest.
        }
    }
}
