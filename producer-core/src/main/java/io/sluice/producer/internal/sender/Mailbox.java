package io.sluice.producer.internal.sender;

import io.sluice.producer.internal.accumulator.PartitionQueue;
import io.sluice.producer.internal.accumulator.SenderSignals;
import io.sluice.producer.internal.accumulator.TopicQueues;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * All that other threads say to the Sender. Waking a thread costs more than a hundred records do, so the Sender
 * publishes when it will wake by itself, and is woken only if that is too late.
 */
public final class Mailbox implements SenderSignals {
    private static final long AWAKE = Long.MIN_VALUE;

    private final Runnable wakeUp;
    private final Queue<LongConsumer> tasks = new ConcurrentLinkedQueue<>();
    private final Queue<TopicQueues> unassignedChanged = new ConcurrentLinkedQueue<>();
    private final AtomicLong asleepUntilNanos = new AtomicLong(AWAKE);
    private final AtomicBoolean lingerEnded = new AtomicBoolean();

    /** The queues that have changed, newest first, linked through themselves. */
    private final AtomicReference<@Nullable PartitionQueue> changed = new AtomicReference<>();

    private volatile boolean nudged;
    private volatile @Nullable Throwable breakdownCause;
    private volatile boolean abandoned;

    public Mailbox(Runnable wakeUp) {
        this.wakeUp = wakeUp;
    }

    /** Has the Sender run a task, which it hands the time. After a breakdown it runs none. */
    public void post(LongConsumer task) {
        tasks.add(task);
        if (abandoned) {
            runLateTasks();
        } else {
            wakeBy(0);
        }
    }

    /** Has the Sender take another step. This allocates nothing. */
    public void nudge() {
        nudged = true;
        wakeBy(0);
    }

    /** Has the Sender look again at every lingering batch, for a flush or because memory has run out. */
    public void endLinger() {
        lingerEnded.set(true);
        nudge();
    }

    @Override
    public void onChanged(PartitionQueue queue) {
        do {
            queue.nextChanged = changed.get();
        } while (!changed.compareAndSet(queue.nextChanged, queue));
    }

    @Override
    public void wakeBy(long nanos) {
        if (nanos < asleepUntilNanos.get() && asleepUntilNanos.getAndSet(AWAKE) != AWAKE) {
            wakeUp.run();
        }
    }

    @Override
    public void onUnassignedChanged(TopicQueues topic) {
        unassignedChanged.add(topic);
        wakeBy(0);
    }

    @Override
    public void onBroken(Throwable cause) {
        if (breakdownCause == null) {
            breakdownCause = cause;
        }
        nudge();
    }

    /** Once this is so, the loop hands no more of the network's events to the producer. */
    public boolean isBroken() {
        return breakdownCause != null;
    }

    /** Says that the Sender will sleep until then, and returns false if there is mail that it must read first. */
    public boolean prepareToSleep(long deadlineNanos) {
        asleepUntilNanos.set(deadlineNanos);
        return !nudged && changed.get() == null && tasks.isEmpty() && unassignedChanged.isEmpty();
    }

    /** Called before each step. */
    public void onAwake() {
        asleepUntilNanos.set(AWAKE);
        nudged = false;
    }

    /** The Sender is gone. Whoever posts from now on runs the task, so that no one waits for an answer for ever. */
    public void abandon() {
        abandoned = true;
        runLateTasks();
    }

    /** Returns the first queue to have changed, which leads to the others. Read each link before clearing its signal. */
    public @Nullable PartitionQueue takeChanged() {
        PartitionQueue first = null;
        PartitionQueue queue = changed.getAndSet(null);
        while (queue != null) {
            PartitionQueue earlier = queue.nextChanged;
            queue.nextChanged = first;
            first = queue;
            queue = earlier;
        }
        return first;
    }

    @Nullable
    Throwable breakdownCause() {
        return breakdownCause;
    }

    boolean takeLingerEnded() {
        return lingerEnded.get() && lingerEnded.getAndSet(false);
    }

    @Nullable
    TopicQueues pollUnassignedChanged() {
        return unassignedChanged.poll();
    }

    void runTasks(long nowNanos) {
        for (LongConsumer task = tasks.poll(); task != null; task = tasks.poll()) {
            task.accept(nowNanos);
        }
    }

    void discardMail() {
        changed.set(null);
        tasks.clear();
        unassignedChanged.clear();
    }

    private synchronized void runLateTasks() {
        if (isBroken()) {
            discardMail();
        } else {
            runTasks(0);
        }
    }
}
