package io.sluice.producer.internal.connection;

import io.sluice.producer.internal.log.LogThrottle;
import java.util.HashSet;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One line when a broker's trouble begins, changes or ends. Each kind of trouble is logged once in an outage, and at most
 * once a minute if it keeps coming back. The rest is at DEBUG.
 */
final class ConnectionLog {
    private final LogThrottle throttle = new LogThrottle();
    private final Set<String> loggedInThisOutage = new HashSet<>();
    private int unloggedFailures;

    void failed(ConnectionFailure failure, boolean wasIdle, long nowNanos) {
        String kind = failure.step().name() + failure.canHeal();
        if (wasIdle || loggedInThisOutage.contains(kind) || !throttle.isDue(kind, nowNanos)) {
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
        if (throttle.isDue("throttle", nowNanos)) logger().warn("{}", message);
    }

    /** Looked up at need: a producer that meets no trouble should not wait for a logging framework to start. */
    private static Logger logger() {
        return LoggerFactory.getLogger(BrokerConnection.class);
    }
}
