package io.sluice.producer.internal.metrics;

import io.sluice.producer.Metric;
import io.sluice.producer.MetricName;
import java.util.AbstractMap;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The registry as an unmodifiable map, built when first read and again after a topic or broker has come or gone. */
public final class MetricsView extends AbstractMap<MetricName, Metric> {
    private final ProducerMetrics registry;
    private volatile @Nullable CachedMap cached;

    MetricsView(ProducerMetrics registry) {
        this.registry = registry;
    }

    @Override
    public Set<Entry<MetricName, Metric>> entrySet() {
        return current().entrySet();
    }

    @Override
    public @Nullable Metric get(@Nullable Object name) {
        return current().get(name);
    }

    @Override
    public boolean containsKey(@Nullable Object name) {
        return current().containsKey(name);
    }

    /** Lets go of the groups that have left, even if nobody reads the map again. */
    void invalidate() {
        cached = null;
    }

    private Map<MetricName, Metric> current() {
        long generation = registry.generation();
        CachedMap known = cached;
        if (known != null && known.generation == generation) return known.metrics;

        Map<MetricName, Metric> metrics = new LinkedHashMap<>();
        for (MetricGroup group : registry.groups()) {
            Map<String, String> tags = group.tags();
            for (Definition definition : group.definitions()) {
                MetricName name = new MetricName(definition.name(), group.name(), definition.description(), tags);
                metrics.put(name, new LiveMetric(name, definition, group));
            }
        }
        CachedMap fresh = new CachedMap(generation, Collections.unmodifiableMap(metrics));
        cached = fresh;
        if (registry.generation() != generation) invalidate();
        return fresh.metrics;
    }

    private record CachedMap(long generation, Map<MetricName, Metric> metrics) {}

    private record LiveMetric(MetricName metricName, Definition definition, MetricGroup group) implements Metric {
        @Override
        public Object metricValue() {
            return definition.valueIn(group);
        }

        @Override
        public String toString() {
            return metricValue().toString();
        }
    }
}
