package io.sluice.producer.internal.connection;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One line when a broker's trouble begins, changes or ends; none for a retry that fails as the last one did. */
final class ConnectionLog {
    private @Nullable ConnectionFailure reported;

    void failed(ConnectionFailure failure, boolean wasIdle) {
        boolean repeated =
                reported != null && reported.step() == failure.step() && reported.canHeal() == failure.canHeal();
        if (repeated || wasIdle) {
            logger().debug("{}", failure.getMessage());
            return;
        }
        reported = failure;
        if (failure.canHeal()) {
            logger().warn("{}. Will try again", failure.getMessage());
        } else {
            logger().error("{}", failure.getMessage());
        }
        logger().debug("The failure in full", failure);
    }

    void answered(BrokerConnection connection) {
        if (reported == null) return;
        reported = null;
        logger().info("The broker at {} answers again", connection.address());
    }

    /** Looked up at need: a producer that meets no trouble should not wait for a logging framework to start. */
    private static Logger logger() {
        return LoggerFactory.getLogger(BrokerConnection.class);
    }
}
