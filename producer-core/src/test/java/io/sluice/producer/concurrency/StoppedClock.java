package io.sluice.producer.concurrency;

import io.sluice.producer.internal.network.Clock;

/** The model checker replays runs, so time must not differ between them. */
final class StoppedClock implements Clock {
    @Override
    public long nanoTime() {
        return 0;
    }

    @Override
    public long currentTimeMillis() {
        return 0;
    }
}
