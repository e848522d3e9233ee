package io.sluice.agent.internal;

import java.lang.instrument.Instrumentation;

/**
 * The agent's entry point. A JVM exits if this class fails to load or throws, so it alone is compiled for Java 8, and
 * reaches the rest by name.
 */
public final class Premain {
    private Premain() {}

    public static void premain(String arguments, Instrumentation instrumentation) {
        try {
            Class.forName("io.sluice.agent.internal.KafkaProducerTransformer")
                    .getMethod("install", String.class, Instrumentation.class)
                    .invoke(null, arguments, instrumentation);
        } catch (UnsupportedClassVersionError oldJava) {
            stayOff("Sluice needs Java 17, and this is Java " + System.getProperty("java.version"));
        } catch (Throwable failure) {
            stayOff("the agent could not start: " + (failure.getCause() == null ? failure : failure.getCause()));
        }
    }

    /** Reports on standard error, for the times when the application's slf4j cannot be reached. */
    static void stayOff(String reason) {
        System.err.println("[sluice-agent] Keeping Apache's producer: " + reason.replaceAll("\\p{Cntrl}", " "));
    }
}
