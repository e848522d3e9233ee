package io.sluice.producer.internal.connection;

import java.net.SocketTimeoutException;
import java.util.concurrent.TimeUnit;

/** Arithmetic on deadlines that cannot overflow, however large a setting is. */
final class Deadlines {
    static final long NEVER = Long.MAX_VALUE;

    private Deadlines() {}

    static long after(long startNanos, long delayNanos) {
        return delayNanos > NEVER - startNanos ? NEVER : startNanos + delayNanos;
    }

    static SocketTimeoutException missed(String what, long limitNanos, String setting) {
        return new SocketTimeoutException(
                what + " within " + TimeUnit.NANOSECONDS.toMillis(limitNanos) + " ms (" + setting + ")");
    }
}
