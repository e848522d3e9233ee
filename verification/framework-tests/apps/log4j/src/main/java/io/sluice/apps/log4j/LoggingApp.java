package io.sluice.apps.log4j;

import java.util.List;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.Logger;

/** Logs three lines. Every logger, at every level, writes to Kafka and waits for the acknowledgement. */
public final class LoggingApp {
    private LoggingApp() {}

    public static void main(String[] args) {
        Logger log = LogManager.getLogger("shop");
        for (String value : List.of("one", "two", "three")) log.info(value);
        LogManager.shutdown();
    }
}
