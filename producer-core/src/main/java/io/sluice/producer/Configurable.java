package io.sluice.producer;

import java.util.Map;

/** A plug-in that reads the producer's settings. */
public interface Configurable {
    /**
     * Called once, before any other use, on a plug-in that the producer created from its class name.
     *
     * @param configs all that the producer was given, unknown keys included, and its {@code client.id}
     */
    default void configure(Map<String, ?> configs) {}
}
