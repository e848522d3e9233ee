package io.sluice.producer.internal.config;

import org.jspecify.annotations.Nullable;

/** A service that kafka-adapter provides, so that a setting can name a plug-in written for Apache's client. */
public interface PluginBridge {
    /** Wraps one of Apache's plug-ins as a {@code type}, or returns null if it is not Apache's counterpart of that. */
    @Nullable
    Object wrap(Object plugin, Class<?> type);
}
