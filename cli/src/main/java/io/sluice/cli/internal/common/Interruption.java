package io.sluice.cli.internal.common;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Ctrl-C, or another request to end. A command that has something to finish first says so with {@link #onRaise}. */
public final class Interruption {
    private final CountDownLatch ended = new CountDownLatch(1);
    private volatile @Nullable Runnable handler;
    private volatile boolean raised;

    /** The handler runs on the signal's thread, and the process lives until the command has ended. */
    public void onRaise(Runnable handler) {
        this.handler = handler;
    }

    public boolean isRaised() {
        return raised;
    }

    public void raise() {
        raised = true;
        Runnable current = handler;
        if (current == null || ended.getCount() == 0) return;
        current.run();
        awaitEnd(Duration.ofMinutes(1));
    }

    public void commandEnded() {
        ended.countDown();
    }

    /** Returns whether the command ended in time. */
    public boolean awaitEnd(Duration limit) {
        try {
            return ended.await(limit.toNanos(), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
