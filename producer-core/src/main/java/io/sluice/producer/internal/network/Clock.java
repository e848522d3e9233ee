package io.sluice.producer.internal.network;

/** The producer's two sources of time. Thread-safe. */
public interface Clock {
    /** Nanoseconds since this clock was made: never negative, never going back. Deadlines use only this. */
    long nanoTime();

    /** The wall clock, for record timestamps. It may jump. */
    long currentTimeMillis();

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
