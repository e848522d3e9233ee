package io.sluice.producer.internal.transaction;

import io.sluice.idempotence.internal.transaction.Reaction;
import java.util.concurrent.TimeUnit;

/** The wait before the next request to a coordinator. It doubles with each setback in a row. Sender thread only. */
final class Pause {
    private static final long SHORTEST_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    private final long firstNanos;
    private final long longestNanos;
    private int setbacks;
    private long endNanos;

    Pause(long backoffNanos, long maxBackoffNanos) {
        longestNanos = Math.max(maxBackoffNanos, SHORTEST_NANOS);
        firstNanos = Math.min(Math.max(backoffNanos, SHORTEST_NANOS), longestNanos);
    }

    long endNanos() {
        return endNanos;
    }

    long longestFrom(long nowNanos) {
        return nowNanos + Math.min(longestNanos, Long.MAX_VALUE - nowNanos);
    }

    void after(Reaction reaction, long nowNanos) {
        long delayNanos = switch (reaction) {
            case DONE, GIVE_UP -> 0;
            // Routine between back-to-back transactions, where retry.backoff.ms would set their pace.
            case RETRY_SOON -> Math.min(grown(SHORTEST_NANOS), firstNanos);
            case RETRY, FIND_COORDINATOR -> Math.min(grown(firstNanos), longestNanos);
        };
        setbacks = delayNanos == 0 ? 0 : Math.min(setbacks + 1, Long.SIZE);
        endNanos = nowNanos + Math.min(delayNanos, Long.MAX_VALUE - nowNanos);
    }

    private long grown(long nanos) {
        return (long) Math.scalb((double) nanos, setbacks);
    }
}
