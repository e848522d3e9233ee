package io.sluice.producer.internal.pipeline;

import io.sluice.producer.internal.network.ThreadShortage;
import io.sluice.producer.internal.network.ThreadShortage.NoThreadError;
import io.sluice.producer.internal.spool.SpoolEnvironment;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionHandler;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * A producer's threads. They are daemons, as Apache's is, and all but the Sender start when first needed. If one cannot start
 * then, its tasks wait in the {@link ThreadShortage}.
 */
final class Threads {
    private static final long WORKER_IDLE_SECONDS = 10;

    /** A lookup or a token fetch may ignore its interrupt, and must not hold up {@code close} for long. */
    private static final long WORKER_EXIT_MILLIS = 500;

    private final String clientId;
    private final Set<Thread> owned = ConcurrentHashMap.newKeySet();
    private final SerialThread completion = new SerialThread(work -> newThread("callbacks", work));
    private final SerialThread helper = new SerialThread(work -> newThread("compression", work));
    private final SerialThread disk = new SerialThread(work -> newThread("spool", work));
    private final SerialThread sync = new SerialThread(work -> newThread("spool-sync", work));
    private final ExecutorService workers;
    private final ExecutorService answers;

    private final ThreadShortage shortage;
    private final Executor waitingCompletion;
    private final Executor waitingHelper;
    private final Executor waitingWorkers;
    private final Executor waitingAnswers;

    Threads(String clientId, ThreadShortage shortage) {
        this.clientId = clientId;
        this.shortage = shortage;
        this.workers = new Pool("lookups");
        this.answers = new Pool("answers");
        this.waitingCompletion = shortage.waitForUntilClosing(completion);
        this.waitingHelper = shortage.waitForUntilClosing(helper);
        this.waitingWorkers = shortage.waitFor(workers);
        this.waitingAnswers = shortage.waitFor(answers);
    }

    Executor completion() {
        return waitingCompletion;
    }

    Executor helper() {
        return waitingHelper;
    }

    SpoolEnvironment spool(SpoolEnvironment.Opener log) {
        return new SpoolEnvironment(log, shortage.waitForUntilClosing(disk), shortage.waitForUntilClosing(sync));
    }

    /** For work that blocks, such as DNS: a thread per attempt to connect. One stuck task does not hold up another. */
    Executor workers() {
        return waitingWorkers;
    }

    /** For completing futures that the application may chain anything to, even {@code close}. Never interrupted. */
    Executor answers() {
        return waitingAnswers;
    }

    Thread newThread(String role, Runnable work) {
        Thread thread = new OwnedThread(work, "sluice-" + role + " | " + clientId);
        thread.setDaemon(true);
        owned.removeIf(old -> old.getState() == Thread.State.TERMINATED);
        owned.add(thread);
        return thread;
    }

    void shutDown() {
        completion.shutDown();
        helper.shutDown();
        disk.shutDown();
        sync.shutDown();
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

    private final class OwnedThread extends Thread {
        OwnedThread(Runnable work, String name) {
            super(work, name);
        }

        @Override
        public synchronized void start() {
            try {
                super.start();
            } catch (OutOfMemoryError noThread) {
                owned.remove(this);
                throw new NoThreadError(noThread.getMessage());
            }
        }
    }

    /** A task that comes after the shutdown runs on its caller's thread, so that no future is left incomplete. */
    private final class Pool extends ThreadPoolExecutor implements ThreadFactory, RejectedExecutionHandler {
        private final String role;

        Pool(String role) {
            super(0, Integer.MAX_VALUE, WORKER_IDLE_SECONDS, TimeUnit.SECONDS, new SynchronousQueue<>());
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
