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
                    .getMethod("install", Instrumentation.class)
                    .invoke(null, instrumentation);
        } catch (UnsupportedClassVersionError oldJava) {
            stayOff("Sluice needs Java 17, and this is Java " + System.getProperty("java.version"));
        } catch (Throwable failure) {
            stayOff("the agent could not start: " + (failure.getCause() == null ? failure : failure.getCause()));
        }
    }

    /** For trouble that comes before the application's slf4j can be reached. */
    static void stayOff(String reason) {
        System.err.println("[sluice-agent] Keeping Apache's producer: " + reason);
    }
}
