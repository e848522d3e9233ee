package io.sluice.producer.internal.network;

import io.sluice.producer.internal.config.DeliverySettings;
import io.sluice.producer.internal.config.Settings;
import java.util.random.RandomGenerator;

/**
 * The pause before one thing is tried again. It doubles with each failure in a row, up to a cap, give or take a fifth so
 * that clients do not move in step. Sender thread only.
 */
public final class Backoff {
    private final long firstNanos;
    private final long maxNanos;
    private final RandomGenerator random;
    private int failures;
    private long endNanos;

    public Backoff(long firstNanos, long maxNanos, RandomGenerator random) {
        this.firstNanos = firstNanos;
        this.maxNanos = maxNanos;
        this.random = random;
    }

    /** From {@code retry.backoff.ms} up to {@code retry.backoff.max.ms}. */
    public static Backoff ofRetries(Settings settings, RandomGenerator random) {
        long maxNanos = settings.nanos(DeliverySettings.RETRY_BACKOFF_MAX_MS);
        return new Backoff(Math.min(maxNanos, settings.nanos(DeliverySettings.RETRY_BACKOFF_MS)), maxNanos, random);
    }

    /** Counts a failure, and starts the pause that follows it. */
    public void start(long nowNanos) {
        endNanos = nowNanos + Math.min(nextDelayNanos(), Long.MAX_VALUE - nowNanos);
        failures = Math.min(failures + 1, Long.SIZE);
    }

    /** Makes the next pause the shortest again. One that is under way runs its course. */
    public void reset() {
        failures = 0;
    }

    public boolean hasFailed() {
        return failures > 0;
    }

    public boolean isWaiting(long nowNanos) {
        return nowNanos < endNanos;
    }

    public long endNanos() {
        return endNanos;
    }

    /** How long the next pause would be. */
    public long nextDelayNanos() {
        if (maxNanos <= firstNanos) {
            return firstNanos;
        }
        double grown = Math.min(Math.scalb((double) firstNanos, failures), (double) maxNanos);
        return Math.min((long) (grown * (0.8 + 0.4 * random.nextDouble())), maxNanos);
    }
}
