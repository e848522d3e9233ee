package io.sluice.producer;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Identifies a {@link Metric} by its name, group and tags. The description takes no part in equality. */
public final class MetricName {
    private final String name;
    private final String group;
    private final String description;
    private final Map<String, String> tags;

    public MetricName(String name, String group, String description, Map<String, String> tags) {
        this.name = Objects.requireNonNull(name, "name");
        this.group = Objects.requireNonNull(group, "group");
        this.description = Objects.requireNonNull(description, "description");
        this.tags = Collections.unmodifiableMap(new LinkedHashMap<>(tags));
    }

    /** What is measured, such as {@code record-send-total}. */
    public String name() {
        return name;
    }

    /** What it is measured for, such as {@code producer-topic-metrics}. */
    public String group() {
        return group;
    }

    public String description() {
        return description;
    }

    /** Always {@code client-id}; also {@code topic}, {@code node-id} or {@code reason}, depending on the group. */
    public Map<String, String> tags() {
        return tags;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof MetricName that
                && name.equals(that.name)
                && group.equals(that.group)
                && tags.equals(that.tags);
    }

    @Override
    public int hashCode() {
        return Objects.hash(name, group, tags);
    }

    @Override
    public String toString() {
        return group + ":" + name + tags;
    }
}
