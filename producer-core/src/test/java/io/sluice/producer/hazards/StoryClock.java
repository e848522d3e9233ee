package io.sluice.producer.hazards;

import io.sluice.producer.internal.network.Clock;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** Real time that a story can skip, so that timeouts are too long for a slow machine to reach and cost no wait. */
final class StoryClock implements Clock {
    private final Clock real = Clock.system();
    private final AtomicLong skippedNanos = new AtomicLong();
    private volatile long stoppedAtNanos = -1;
    private volatile long wallOffsetMillis;
    private volatile Error senderError;

    @Override
    public long nanoTime() {
        if (senderError != null && Thread.currentThread().getName().startsWith("sluice-sender")) throw senderError;
        return stoppedAtNanos < 0
                ? real.nanoTime() + skippedNanos.get()
                : stoppedAtNanos + skippedNanos.incrementAndGet();
    }

    @Override
    public long currentTimeMillis() {
        return real.currentTimeMillis() + wallOffsetMillis;
    }

    void skip(Duration time) {
        skippedNanos.addAndGet(time.toNanos());
    }

    /** From now on only skipping moves time, and each reading by a nanosecond. It stops a little ahead, so that no thread sees it go back. */
    void stop() {
        stoppedAtNanos = real.nanoTime() + Duration.ofSeconds(10).toNanos();
    }

    void setWallClockOff(Duration offset) {
        wallOffsetMillis = offset.toMillis();
    }

    void throwOnSender(Error error) {
        senderError = error;
    }
}
