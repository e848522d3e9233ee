package io.sluice.producer.internal.connection;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One line when a broker's trouble begins, changes or ends. Each kind of trouble is logged once in an outage, and at most
 * once a minute if it keeps coming back. The rest is at DEBUG.
 */
final class ConnectionLog {
    private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);

    private final Map<String, Long> quietUntilNanos = new HashMap<>();
    private final Set<String> loggedInThisOutage = new HashSet<>();
    private int unloggedFailures;

    void failed(ConnectionFailure failure, boolean wasIdle, long nowNanos) {
        String kind = failure.step().name() + failure.canHeal();
        if (wasIdle || loggedInThisOutage.contains(kind) || !isDue(kind, nowNanos)) {
            if (!wasIdle && loggedInThisOutage.isEmpty()) unloggedFailures++;
            logger().debug("{}", failure.getMessage());
            return;
        }
        loggedInThisOutage.add(kind);
        String others = unloggedFailures == 0 ? "" : " (and " + unloggedFailures + " more since the last warning)";
        unloggedFailures = 0;
        if (failure.canHeal()) {
            logger().warn("{}{}. Will try again", failure.getMessage(), others);
        } else {
            logger().error("{}{}", failure.getMessage(), others);
        }
        logger().debug("The failure in full", failure);
    }

    void answered(BrokerConnection connection) {
        if (loggedInThisOutage.isEmpty()) return;
        loggedInThisOutage.clear();
        logger().info("The broker at {} answers again", connection.address());
    }

    void throttled(String message, long nowNanos) {
        if (isDue("throttle", nowNanos)) logger().warn("{}", message);
    }

    /** Returns whether this kind of trouble may be logged now, and if so starts its quiet minute. */
    private boolean isDue(String kind, long nowNanos) {
        if (nowNanos < quietUntilNanos.getOrDefault(kind, 0L)) return false;
        quietUntilNanos.put(kind, nowNanos + QUIET_NANOS);
        return true;
    }

    /** Looked up at need: a producer that meets no trouble should not wait for a logging framework to start. */
    private static Logger logger() {
        return LoggerFactory.getLogger(BrokerConnection.class);
    }
}
