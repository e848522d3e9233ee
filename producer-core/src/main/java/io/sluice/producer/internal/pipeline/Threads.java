package io.sluice.producer.internal.pipeline;

import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** A producer's threads. They are daemons, as Apache's is, and those of the pools start when first needed. */
final class Threads {
    private static final long WORKER_IDLE_SECONDS = 10;

    /** A lookup or a token fetch may ignore its interrupt, and must not hold up {@code close} for long. */
    private static final long WORKER_EXIT_MILLIS = 500;

    private final String clientId;
    private final Set<Thread> owned = ConcurrentHashMap.newKeySet();
    private final ExecutorService completion;
    private final ExecutorService helper;
    private final ExecutorService workers;
    private final ExecutorService answers;

    Threads(String clientId) {
        this.clientId = clientId;
        this.completion = new Pool("callbacks", 1, 1, new LinkedBlockingQueue<>());
        this.helper = new Pool("compression", 1, 1, new LinkedBlockingQueue<>());
        this.workers = new Pool("lookups", 0, Integer.MAX_VALUE, new SynchronousQueue<>());
        this.answers = new Pool("answers", 0, Integer.MAX_VALUE, new SynchronousQueue<>());
    }

    Executor completion() {
        return completion;
    }

    Executor helper() {
        return helper;
    }

    /** For work that blocks, such as DNS: a thread per attempt to connect. One stuck task does not hold up another. */
    Executor workers() {
        return workers;
    }

    /** For completing futures that the application may chain anything to, even {@code close}. Never interrupted. */
    Executor answers() {
        return answers;
    }

    Thread newThread(String role, Runnable work) {
        Thread thread = new Thread(work, "sluice-" + role + " | " + clientId);
        thread.setDaemon(true);
        owned.removeIf(old -> old.getState() == Thread.State.TERMINATED);
        owned.add(thread);
        return thread;
    }

    void shutDown() {
        completion.shutdown();
        helper.shutdown();
        answers.shutdown();
        workers.shutdownNow();
    }

    /** Waits for the threads to exit, once they have nothing left to do. */
    void join() throws InterruptedException {
        for (Thread thread : owned) {
            if (!thread.equals(Thread.currentThread())) {
                thread.join(WORKER_EXIT_MILLIS);
            }
        }
    }

    /** A task that comes after the shutdown runs on its caller's thread, so that no future is left incomplete. */
    private final class Pool extends ThreadPoolExecutor implements ThreadFactory, RejectedExecutionHandler {
        private final String role;

        Pool(String role, int minThreads, int maxThreads, BlockingQueue<Runnable> queue) {
            super(minThreads, maxThreads, WORKER_IDLE_SECONDS, TimeUnit.SECONDS, queue);
            this.role = role;
            setThreadFactory(this);
            setRejectedExecutionHandler(this);
        }

        @Override
        public Thread newThread(Runnable work) {
            return Threads.this.newThread(role, work);
        }

        @Override
        public void rejectedExecution(Runnable task, ThreadPoolExecutor executor) {
            task.run();
        }
    }
}
