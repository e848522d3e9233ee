package io.sluice.producer;

import java.io.Closeable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns keys or values into bytes, on the sending thread. Several threads may call it at once. What it throws reaches
 * the caller of {@code send}.
 *
 * @param <T> the type that it accepts
 */
@FunctionalInterface
public interface Serializer<T> extends Closeable {
    /** Called once, before any other use, on a serializer that the producer created from its class name. */
    default void configure(Map<String, ?> configs, boolean isKey) {}

    /** Returns the bytes, or null for no key or a tombstone. The producer copies them before {@code send} returns. */
    byte @Nullable [] serialize(String topic, @Nullable T data);

    /** Override this form too in order to read or add to the record's headers. */
    default byte @Nullable [] serialize(String topic, Headers headers, @Nullable T data) {
        return serialize(topic, data);
    }

    @Override
    default void close() {}
}
