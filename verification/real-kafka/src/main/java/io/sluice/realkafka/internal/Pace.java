package io.sluice.realkafka.internal;

import java.util.concurrent.locks.LockSupport;

/** Ticks on a fixed schedule. A caller that falls behind is not let off: its ticks come at once until it catches up. */
public final class Pace {
    private final long periodNanos;
    private long dueNanos = System.nanoTime();

    public Pace(int ticksPerSecond) {
        periodNanos = 1_000_000_000L / ticksPerSecond;
    }

    /** Sleeps until the next tick, and returns the time at which it was due. */
    public long awaitTick() {
        dueNanos += periodNanos;
        sleepUntil(dueNanos);
        return dueNanos;
    }

    static void sleepUntil(long dueNanos) {
        for (long early = dueNanos - System.nanoTime(); early > 0; early = dueNanos - System.nanoTime()) {
            LockSupport.parkNanos(early);
        }
    }
}
