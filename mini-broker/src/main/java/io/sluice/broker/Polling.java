package io.sluice.broker;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Lets a test wait for a count to be reached. */
final class Polling {
    static final Duration DEFAULT = Duration.ofSeconds(30);

    private static final long MAX_PAUSE_MILLIS = 32;

    private Polling() {}

    static void await(Duration limit, LongSupplier count, long wanted, String what) {
        long startNanos = System.nanoTime();
        for (long pauseMillis = 1; ; pauseMillis = Math.min(2 * pauseMillis, MAX_PAUSE_MILLIS)) {
            long found = count.getAsLong();
            if (found >= wanted) return;
            if (System.nanoTime() - startNanos >= TimeUnit.NANOSECONDS.convert(limit)) {
                throw new AssertionError(
                        "Expected %d %s, but found %d after %d ms".formatted(wanted, what, found, limit.toMillis()));
            }
            try {
                Thread.sleep(pauseMillis);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new AssertionError("Interrupted while waiting for " + wanted + " " + what, e);
            }
        }
    }
}
