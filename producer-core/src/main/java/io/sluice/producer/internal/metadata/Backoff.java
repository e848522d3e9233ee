package io.sluice.producer.internal.metadata;

import io.sluice.producer.internal.config.DeliverySettings;
import io.sluice.producer.internal.config.Settings;
import io.sluice.producer.internal.connection.GrowingDelay;
import java.util.random.RandomGenerator;

/** {@code retry.backoff.ms}, doubling with jitter up to {@code retry.backoff.max.ms}. Sender thread only. */
public final class Backoff {
    private final GrowingDelay delay;
    private final RandomGenerator random;

    public Backoff(Settings settings, RandomGenerator random) {
        long maxNanos = settings.nanos(DeliverySettings.RETRY_BACKOFF_MAX_MS);
        this.delay = new GrowingDelay(Math.min(maxNanos, settings.nanos(DeliverySettings.RETRY_BACKOFF_MS)), maxNanos);
        this.random = random;
    }

    public long endNanos(int earlierSetbacks, long nowNanos) {
        return nowNanos + delay.nanosAfter(earlierSetbacks, random);
    }
}
