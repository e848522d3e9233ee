package io.sluice.producer.internal.metrics;

/** What "recent" means: the running period and those before it, {@code periods} in all. */
public record Window(long periodNanos, int periods) {
    /** Between 30 and 60 seconds. */
    public static final Window DEFAULT = new Window(30_000_000_000L, 2);

    public Window {
        periodNanos = Math.max(periodNanos, 1_000_000); // metrics.sample.window.ms may be 0
    }

    long startNanos(long nowNanos) {
        return Math.max(0, nowNanos / periodNanos - (periods - 1)) * periodNanos;
    }
}
