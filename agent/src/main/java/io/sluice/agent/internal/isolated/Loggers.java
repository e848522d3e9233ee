package io.sluice.agent.internal.isolated;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Under the agent, Sluice logs beneath the name of Apache's producer. Appenders that write to Kafka, such as Log4j's,
 * drop events from there. Any other name would have the Sender wait for a record that only it can send. The levels
 * that an application has set for Kafka's loggers go on working too.
 */
public final class Loggers {
    private static final String PREFIX = "org.apache.kafka.clients.producer.sluice.";

    private Loggers() {}

    public static Logger getLogger(Class<?> type) {
        return getLogger(type.getName());
    }

    public static Logger getLogger(String name) {
        return LoggerFactory.getLogger(PREFIX + name.substring(name.lastIndexOf('.') + 1));
    }
}
