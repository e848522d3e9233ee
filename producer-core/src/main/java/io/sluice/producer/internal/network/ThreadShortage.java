package io.sluice.producer.internal.network;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Waits out a time in which the process cannot start threads. The JVM reports that as an {@link OutOfMemoryError} from
 * {@code Thread.start}, and nearly all of a producer's threads start when they are first needed. An executor that is wrapped
 * here keeps such tasks, in order, and the Sender's loop offers them again until the thread has started.
 */
public final class ThreadShortage {
    /** What a wrapped executor throws when its thread would not start. A full heap is another matter, and is passed on. */
    public static final class NoThreadError extends OutOfMemoryError {
        private static final long serialVersionUID = 1L;

        public NoThreadError(@Nullable String message) {
            super(message);
        }
    }

    private static final long NEVER = Long.MAX_VALUE;
    private static final long FIRST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    /** The JVM prints a warning of its own for each thread that it fails to start, so we do not try very often. */
    private static final long LONGEST_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final Runnable wakeSender;
    private final List<WaitingExecutor> executors = new CopyOnWriteArrayList<>();
    private volatile boolean anyIsWaiting;

    // Sender thread only.
    private long pauseNanos;
    private long retryNanos;

    public ThreadShortage(Runnable wakeSender) {
        this.wakeSender = wakeSender;
    }

    /** Wraps an executor whose tasks may block for long. If its {@code execute} throws, it has not taken the task. */
    public Executor waitFor(Executor threads) {
        return add(new WaitingExecutor(threads, false));
    }

    /** As {@link #waitFor}, for one thread that a producer cannot close without; see {@link #retry}. */
    public Executor waitForUntilClosing(Executor thread) {
        return add(new WaitingExecutor(thread, true));
    }

    /**
     * Offers the waiting tasks again if that is due, and returns when it next is. Once the producer is closing, the Sender
     * runs the tasks that {@code close} waits for itself, since the application may be closing it to get threads back.
     */
    public long retry(boolean isClosing, long nowNanos) {
        if (!anyIsWaiting) return NEVER;
        if (nowNanos < retryNanos && !isClosing) return retryNanos;
        if (offerAll(isClosing)) {
            pauseNanos = 0;
            return NEVER;
        }
        if (pauseNanos == 0) warn();
        pauseNanos = Math.min(Math.max(FIRST_PAUSE_NANOS, 2 * pauseNanos), LONGEST_PAUSE_NANOS);
        retryNanos = nowNanos + pauseNanos;
        return retryNanos;
    }

    /** Offers every waiting task now, and returns whether none is left. */
    public boolean offerAll(boolean isClosing) {
        anyIsWaiting = false;
        for (int i = 0; i < executors.size(); i++) {
            try {
                if (!executors.get(i).offerWaitingTasks(isClosing)) anyIsWaiting = true;
            } catch (OutOfMemoryError heapIsFull) {
                anyIsWaiting = true;
            }
        }
        return !anyIsWaiting;
    }

    private Executor add(WaitingExecutor executor) {
        executors.add(executor);
        return executor;
    }

    private static void warn() {
        try {
            LoggerFactory.getLogger(ThreadShortage.class)
                    .warn("Cannot start a thread: this process is out of threads or memory. Records wait until it can");
        } catch (OutOfMemoryError noRoomToLog) {
            // Waiting matters more than the line.
        }
    }

    private final class WaitingExecutor implements Executor {
        private final Executor threads;
        private final boolean runsOnSenderWhenClosing;

        /** Guarded by this. A task stays here until it has been taken or run, so that no later one overtakes it. */
        private final Queue<Runnable> waiting = new ArrayDeque<>();

        private volatile boolean hasWaitingTasks;

        WaitingExecutor(Executor threads, boolean runsOnSenderWhenClosing) {
            this.threads = threads;
            this.runsOnSenderWhenClosing = runsOnSenderWhenClosing;
        }

        @Override
        public void execute(Runnable task) {
            if (!hasWaitingTasks && offer(task)) return;
            synchronized (this) {
                waiting.add(task);
                hasWaitingTasks = true;
            }
            anyIsWaiting = true;
            wakeSender.run();
        }

        boolean offerWaitingTasks(boolean isClosing) {
            for (Runnable task = oldest(); task != null; task = oldest()) {
                boolean isTaken = offer(task);
                if (!isTaken && !(isClosing && runsOnSenderWhenClosing)) return false;
                try {
                    if (!isTaken) task.run();
                } finally {
                    removeOldest();
                }
            }
            return true;
        }

        private boolean offer(Runnable task) {
            try {
                threads.execute(task);
                return true;
            } catch (NoThreadError noThread) {
                return false;
            }
        }

        private synchronized @Nullable Runnable oldest() {
            return waiting.peek();
        }

        private synchronized void removeOldest() {
            waiting.remove();
            hasWaitingTasks = !waiting.isEmpty();
        }
    }
}
