package io.sluice.broker.internal.base;

import java.time.Duration;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;

/**
 * The cluster's time, and the work that is due at points in it. It reads no clock: it is told the time. Work that is due
 * at the same moment runs in the order in which it was scheduled.
 */
public final class Scheduler {
    /** The deadline of something that never happens. */
    public static final long NEVER = Long.MAX_VALUE;

    private final TreeSet<Timer> timers = new TreeSet<>();
    private final LongUnaryOperator wallClock;
    private long nowNanos;
    private long timersMade;
    private boolean running;

    /** The wall clock turns this scheduler's nanoseconds into milliseconds since 1970. */
    public Scheduler(LongUnaryOperator wallClock) {
        this.wallClock = wallClock;
    }

    public long nowNanos() {
        return nowNanos;
    }

    public long wallClockMillis() {
        return wallClock.applyAsLong(nowNanos);
    }

    public long nextDeadlineNanos() {
        return timers.isEmpty() ? NEVER : timers.first().deadlineNanos;
    }

    /** Runs the task once the work in hand is done, so that it cannot re-enter its caller. */
    public Timer soon(Runnable task) {
        return afterNanos(0, task);
    }

    public Timer after(Duration delay, Runnable task) {
        return afterNanos(TimeUnit.NANOSECONDS.convert(delay), task);
    }

    public Timer afterMillis(long delayMillis, Runnable task) {
        return afterNanos(TimeUnit.MILLISECONDS.toNanos(delayMillis), task);
    }

    private Timer afterNanos(long delayNanos, Runnable task) {
        Timer timer = new Timer(nowNanos + Math.min(Math.max(0, delayNanos), NEVER - nowNanos), task);
        timers.add(timer);
        return timer;
    }

    /** Moves time forward and runs what falls due on the way, each task at its own deadline. */
    public void advance(long toNanos) {
        if (running) return;
        running = true;
        try {
            while (!timers.isEmpty() && timers.first().deadlineNanos <= Math.max(toNanos, nowNanos)) {
                Timer due = timers.first();
                timers.remove(due);
                nowNanos = due.deadlineNanos;
                due.task.run();
            }
            nowNanos = Math.max(toNanos, nowNanos);
        } finally {
            running = false;
        }
    }

    /** One scheduled task. */
    public final class Timer implements Comparable<Timer> {
        private final long deadlineNanos;
        private final long order = timersMade++;
        private final Runnable task;

        private Timer(long deadlineNanos, Runnable task) {
            this.deadlineNanos = deadlineNanos;
            this.task = task;
        }

        public void cancel() {
            timers.remove(this);
        }

        @Override
        public int compareTo(Timer other) {
            int byDeadline = Long.compare(deadlineNanos, other.deadlineNanos);
            return byDeadline != 0 ? byDeadline : Long.compare(order, other.order);
        }
    }
}
