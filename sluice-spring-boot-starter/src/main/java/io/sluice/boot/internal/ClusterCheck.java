package io.sluice.boot.internal;

import io.sluice.kafka.SluiceProducerFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.common.Node;
import org.jspecify.annotations.Nullable;

/** Asks one factory's cluster for a sign of life. An answer is its number of brokers, or else an {@link #ERROR}. */
final class ClusterCheck {
    static final String ERROR = "error";

    private final SluiceProducerFactory<?, ?> factory;
    private final Duration timeout;
    private volatile Map<String, Object> latest = Map.of();
    private CompletableFuture<Map<String, Object>> asking = CompletableFuture.completedFuture(Map.of());

    ClusterCheck(SluiceProducerFactory<?, ?> factory, Duration timeout) {
        this.factory = factory;
        this.timeout = timeout;
    }

    /** Waits for an answer, up to the timeout. */
    Map<String, Object> await() {
        return ask().join();
    }

    /** Returns the last answer, which is empty at first, and asks for the next one. */
    Map<String, Object> latest() {
        var unused = ask();
        return latest;
    }

    /** Callers that come while a question is open share its answer. */
    private synchronized CompletableFuture<Map<String, Object>> ask() {
        if (asking.isDone()) {
            asking = brokers()
                    .orTimeout(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS)
                    .handle(this::keep);
        }
        return asking;
    }

    private CompletableFuture<List<Node>> brokers() {
        try {
            return factory.checkHealth();
        } catch (RuntimeException cannotMakeProducer) {
            return CompletableFuture.failedFuture(cannotMakeProducer);
        }
    }

    private Map<String, Object> keep(@Nullable List<Node> brokers, @Nullable Throwable failure) {
        Map<String, Object> answer =
                brokers != null ? Map.of("brokers", brokers.size()) : Map.of(ERROR, describe(failure));
        latest = answer;
        return answer;
    }

    private String describe(@Nullable Throwable failure) {
        if (failure instanceof TimeoutException) {
            return "No broker answered within " + timeout.toMillis() + " ms (" + SluiceHealth.TIMEOUT + ")";
        }
        return String.valueOf(failure instanceof CompletionException ? failure.getCause() : failure);
    }
}
