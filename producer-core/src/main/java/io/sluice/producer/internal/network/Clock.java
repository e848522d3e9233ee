package io.sluice.producer.internal.network;

import java.util.concurrent.locks.LockSupport;

/** The producer's two sources of time. Thread-safe. */
public interface Clock {
    /** Nanoseconds since this clock was made: never negative, never going back. Deadlines use only this. */
    long nanoTime();

    /** The wall clock, for record timestamps. It may jump. */
    long currentTimeMillis();

    /** Gives the application a moment to free its heap, before work that ran out of memory is tried again. */
    default void awaitMemory() {
        LockSupport.parkNanos(10_000_000);
    }

    static Clock system() {
        long originNanos = System.nanoTime();
        return new Clock() {
            @Override
            public long nanoTime() {
                return System.nanoTime() - originNanos;
            }

            @Override
            public long currentTimeMillis() {
                return System.currentTimeMillis();
            }
        };
    }
}
