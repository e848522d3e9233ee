package io.sluice.boot.internal;

import io.sluice.kafka.SluiceProducerFactory;
import io.sluice.kafka.SpoolStatus;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/**
 * The health of the application's Sluice factories. It is down while a spool can take no record. An unreachable cluster
 * shows in the details, and takes the health down only if the application asks for that: restarting a service does not
 * mend Kafka, and a service with a spool goes on working.
 */
final class SluiceHealth {
    /** Whether all is well, and the details by each factory's bean name. */
    record Report(boolean isUp, Map<String, Object> details) {}

    static final String TIMEOUT = "management.health.sluice.timeout";
    private static final String REQUIRE_CLUSTER = "management.health.sluice.require-cluster";

    private final Map<String, SluiceProducerFactory<?, ?>> factories;
    private final Map<String, ClusterCheck> clusters = new TreeMap<>();
    private final boolean requiresCluster;

    SluiceHealth(Map<String, SluiceProducerFactory<?, ?>> factories, Environment environment) {
        this.factories = factories;
        Binder properties = Binder.get(environment);
        requiresCluster = properties.bind(REQUIRE_CLUSTER, Boolean.class).orElse(false);
        // Shorter than max.block.ms, because a health check gives up long before a minute has passed.
        Duration timeout = properties.bind(TIMEOUT, Duration.class).orElse(Duration.ofSeconds(5));
        if (timeout.isNegative() || timeout.isZero()) {
            throw new IllegalArgumentException(TIMEOUT + " is " + timeout + "; give a time above zero, such as 5s");
        }
        factories.forEach((name, factory) -> clusters.put(name, new ClusterCheck(factory, timeout)));
    }

    Report check() {
        Map<String, Object> details = new TreeMap<>();
        boolean isUp = true;
        for (var cluster : clusters.entrySet()) {
            Report one = check(Objects.requireNonNull(factories.get(cluster.getKey())), cluster.getValue());
            isUp &= one.isUp();
            details.put(cluster.getKey(), one.details());
        }
        return new Report(isUp, details);
    }

    private Report check(SluiceProducerFactory<?, ?> factory, ClusterCheck cluster) {
        Map<String, Object> details = new TreeMap<>(requiresCluster ? cluster.await() : cluster.latest());
        boolean isUp = !requiresCluster || !details.containsKey(ClusterCheck.ERROR);
        try {
            SpoolStatus spool = factory.spoolStatus().orElse(null);
            if (spool != null) {
                details.put("spool", detailsOf(spool));
                isUp &= spool.hasRoom();
            }
        } catch (RuntimeException cannotOpenSpool) {
            details.put(ClusterCheck.ERROR, cannotOpenSpool.toString());
            isUp = false;
        }
        return new Report(isUp, details);
    }

    private static Map<String, Object> detailsOf(SpoolStatus spool) {
        return new TreeMap<>(Map.of(
                "hasRoom", spool.hasRoom(),
                "backlogRecords", spool.backlogRecords(),
                "backlogBytes", spool.backlogBytes(),
                "oldestRecordAgeSeconds", spool.oldestRecordAge().toSeconds(),
                "deadLetters", spool.deadLetters()));
    }
}
