package io.sluice.producer.internal.connection;

import java.util.random.RandomGenerator;

/** A delay that doubles with each failure up to a cap, give or take a fifth so that clients do not move in step. */
public record GrowingDelay(long firstNanos, long maxNanos) {
    public long nanosAfter(int earlierFailures, RandomGenerator random) {
        if (maxNanos <= firstNanos) return firstNanos;
        double grown = Math.min(Math.scalb((double) firstNanos, earlierFailures), (double) maxNanos);
        return Math.min((long) (grown * (0.8 + 0.4 * random.nextDouble())), maxNanos);
    }
}
