package io.sluice.cli.internal;

import io.sluice.cli.internal.common.Terminal;

/** Joins the command to its process: streams, signals, logging and the exit code. */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) {
        configureLogging();
        Terminal terminal = Terminal.ofProcess();
        Runtime.getRuntime().addShutdownHook(new Thread(terminal.interruption()::raise, "sluice-interruption"));
        int exitCode;
        try {
            exitCode = Sluice.run(terminal, arguments);
        } finally {
            terminal.interruption().commandEnded();
        }
        System.exit(exitCode);
    }

    private static void configureLogging() {
        logSetting("defaultLogLevel", "warn");
        logSetting("showThreadName", "false");
        logSetting("showLogName", "false");
        // A setting that has no effect is logged at this level, and a user who typed one should see that.
        logSetting("log.io.sluice.producer.internal.config", "info");
        // Its advice is for programs; the commands explain the limit in their own terms.
        logSetting("log.io.sluice.broker.internal.cluster.MemoryCap", "error");
    }

    private static void logSetting(String name, String value) {
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.".concat(name), value);
    }
}
