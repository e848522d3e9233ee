package io.sluice.realkafka.internal;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.common.errors.RetriableException;

/** Waits with a limit generous enough for a busy machine. */
public final class Await {
    public static final Duration LIMIT = Duration.ofMinutes(3);

    private Await() {}

    /** Polls until the condition holds. An admin call that fails in a way Kafka calls retriable counts as "not yet". */
    public static void until(String what, Callable<Boolean> condition) {
        long deadlineNanos = System.nanoTime() + LIMIT.toNanos();
        while (!holds(what, condition)) {
            if (System.nanoTime() - deadlineNanos > 0) {
                throw new IllegalStateException("Waited %d s until %s".formatted(LIMIT.toSeconds(), what));
            }
            pause(Duration.ofMillis(25));
        }
    }

    public static <T> T result(Future<T> future) {
        try {
            return future.get(LIMIT.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            throw new IllegalStateException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    public static void pause(Duration duration) {
        try {
            TimeUnit.NANOSECONDS.sleep(duration.toNanos());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException(e);
        }
    }

    private static boolean holds(String what, Callable<Boolean> condition) {
        try {
            return condition.call();
        } catch (Exception e) {
            if (e.getCause() instanceof RetriableException) {
                return false;
            }
            throw new IllegalStateException("Failed while waiting until " + what, e);
        }
    }
}
