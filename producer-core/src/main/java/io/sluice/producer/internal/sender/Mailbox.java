package io.sluice.producer.internal.sender;

import io.sluice.producer.internal.accumulator.PartitionQueue;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * All that other threads say to the Sender. Waking a thread costs more than a hundred records do, so the Sender
 * publishes when it will wake by itself, and is woken only if that is too late.
 */
public final class Mailbox {
    private static final long AWAKE = Long.MIN_VALUE;

    private final Runnable wakeUp;
    private final Queue<PartitionQueue> changed = new ConcurrentLinkedQueue<>();
    private final Queue<LongConsumer> tasks = new ConcurrentLinkedQueue<>();
    private final AtomicLong asleepUntilNanos = new AtomicLong(AWAKE);
    private volatile boolean abandoned;

    public Mailbox(Runnable wakeUp) {
        this.wakeUp = wakeUp;
    }

    /** Has the Sender run a task, which it hands the time. */
    public void post(LongConsumer task) {
        tasks.add(task);
        if (abandoned) {
            runLateTasks();
        } else {
            wakeBy(0);
        }
    }

    /** Says that the Sender will sleep until then, and returns false if there is mail that it must read first. */
    public boolean maySleepUntil(long deadlineNanos) {
        asleepUntilNanos.set(deadlineNanos);
        return changed.isEmpty() && tasks.isEmpty();
    }

    public void onAwake() {
        asleepUntilNanos.set(AWAKE);
    }

    void onChanged(PartitionQueue queue) {
        changed.add(queue);
    }

    void wakeBy(long nanos) {
        long untilNanos = asleepUntilNanos.get();
        if (nanos < untilNanos && asleepUntilNanos.getAndSet(AWAKE) != AWAKE) {
            wakeUp.run();
        }
    }

    @Nullable
    PartitionQueue pollChanged() {
        return changed.poll();
    }

    void runTasks(long nowNanos) {
        for (LongConsumer task = tasks.poll(); task != null; task = tasks.poll()) {
            task.accept(nowNanos);
        }
    }

    /** The Sender is gone. Whoever posts from now on runs the task, so that no one waits for an answer for ever. */
    void abandon() {
        abandoned = true;
        runLateTasks();
    }

    private synchronized void runLateTasks() {
        runTasks(0);
    }
}
