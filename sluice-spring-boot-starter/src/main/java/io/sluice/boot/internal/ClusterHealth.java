package io.sluice.boot.internal;

import io.sluice.kafka.SluiceProducerFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.common.Node;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/** Asks each of the application's Sluice factories whether it can reach its cluster. */
final class ClusterHealth {
    /** Whether every factory got an answer, and by the factory's bean name its number of brokers or its error. */
    record Report(boolean isUp, Map<String, Object> details) {}

    private static final String TIMEOUT = "management.health.sluice.timeout";

    private final Map<String, SluiceProducerFactory<?, ?>> factories;
    private final Duration timeout;

    ClusterHealth(Map<String, SluiceProducerFactory<?, ?>> factories, Environment environment) {
        this.factories = factories;
        // Shorter than max.block.ms, because a probe gives up long before a minute has passed.
        this.timeout = Binder.get(environment).bind(TIMEOUT, Duration.class).orElse(Duration.ofSeconds(5));
        if (timeout.isNegative() || timeout.isZero()) {
            throw new IllegalArgumentException(TIMEOUT + " is " + timeout + "; give a time above zero, such as 5s");
        }
    }

    Report check() {
        Map<String, Object> details = new TreeMap<>();
        boolean isUp = true;
        for (var factory : factories.entrySet()) {
            Map<String, Object> detail = check(factory.getValue());
            isUp &= !detail.containsKey("error");
            details.put(factory.getKey(), detail);
        }
        return new Report(isUp, details);
    }

    private Map<String, Object> check(SluiceProducerFactory<?, ?> factory) {
        try {
            List<Node> brokers = factory.checkHealth().get(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
            return Map.of("brokers", brokers.size());
        } catch (TimeoutException late) {
            return Map.of("error", "No broker answered within " + timeout.toMillis() + " ms (" + TIMEOUT + ")");
        } catch (ExecutionException failed) {
            return Map.of("error", String.valueOf(failed.getCause()));
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            return Map.of("error", "The check was interrupted");
        } catch (RuntimeException cannotMakeProducer) {
            return Map.of("error", cannotMakeProducer.toString());
        }
    }
}
