package io.sluice.producer.internal.telemetry;

import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A metric that can be pushed, under the names that Apache's client gives its parts.
 *
 * @param isTotal whether it only ever rises, and so is sent as a sum and not as a gauge
 * @param value is asked only if the metric is subscribed to; anything but a number is left out
 */
public record Reading(
        String group, String name, Map<String, String> tags, boolean isTotal, Supplier<@Nullable Object> value) {}
