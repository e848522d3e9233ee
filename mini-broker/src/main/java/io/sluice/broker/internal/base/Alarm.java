package io.sluice.broker.internal.base;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One task that is scheduled at most once at a time. */
public final class Alarm {
    private final Scheduler scheduler;
    private final Runnable task;
    private Scheduler.@Nullable Timer timer;

    public Alarm(Scheduler scheduler, Runnable task) {
        this.scheduler = scheduler;
        this.task = task;
    }

    /** Sets the alarm, unless it is set already. */
    public void ensure(Duration delay) {
        if (timer == null) timer = scheduler.after(delay, this::ring);
    }

    public void restart(Duration delay) {
        cancel();
        ensure(delay);
    }

    public void cancel() {
        if (timer != null) timer.cancel();
        timer = null;
    }

    private void ring() {
        timer = null;
        task.run();
    }
}
