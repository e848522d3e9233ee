package io.sluice.producer.internal.pipeline;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs tasks one at a time and in order, on a thread that starts when first needed. The JDK's pools allocate while they
 * wait for work, so a full heap kills their threads; this one allocates nothing.
 */
final class SerialThread implements Executor, Runnable {
    private static final Logger LOG = LoggerFactory.getLogger(SerialThread.class);

    private final ThreadFactory factory;
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private volatile @Nullable Thread thread;
    private volatile boolean shutDown;

    SerialThread(ThreadFactory factory) {
        this.factory = factory;
    }

    /** If this throws, the task was not taken. One that comes after the shutdown runs on its caller's thread. */
    @Override
    public void execute(Runnable task) {
        if (thread == null) {
            start();
        }
        tasks.add(task);
        if (shutDown) {
            runTasks();
        } else {
            LockSupport.unpark(thread);
        }
    }

    @Override
    public void run() {
        while (!shutDown) {
            runTasks();
            Thread.interrupted(); // a flag that a callback left set would make this spin
            if (!shutDown && tasks.isEmpty()) {
                LockSupport.park(this);
            }
        }
        runTasks();
    }

    void shutDown() {
        shutDown = true;
        LockSupport.unpark(thread);
    }

    private synchronized void start() {
        if (thread == null && !shutDown) {
            Thread started = factory.newThread(this);
            started.start();
            thread = started;
        }
    }

    private void runTasks() {
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
            Thread.interrupted();
            try {
                task.run();
            } catch (Throwable failure) {
                log(failure);
            }
        }
    }

    private static void log(Throwable failure) {
        try {
            LOG.error("A task of the producer failed", failure);
        } catch (OutOfMemoryError noRoomToLog) {
            // The tasks behind it matter more than the line.
        }
    }
}
