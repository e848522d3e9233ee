package io.sluice.kafka;

import io.sluice.producer.internal.metrics.Definition;
import io.sluice.producer.internal.metrics.MetricGroup;
import io.sluice.producer.internal.metrics.Subscriber;
import java.util.Map;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.metrics.Measurable;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.metrics.stats.CumulativeSum;

/** Shows the core's metrics in one of Apache's registries, which passes them on to reporters and JMX. */
final class MetricsMirror implements Subscriber {
    private final Metrics registry;
    private final ClusterListeners clusterListeners;

    MetricsMirror(Metrics registry, ClusterListeners clusterListeners) {
        this.registry = registry;
        this.clusterListeners = clusterListeners;
    }

    @Override
    public void added(MetricGroup group) {
        clusterListeners.announce(); // reporters may be listeners
        Map<String, String> tags = group.tags();
        for (Definition metric : group.definitions()) {
            Measurable value = measurable(metric, group);
            registry.addMetric(new MetricName(metric.name(), group.name(), metric.description(), tags), value);
        }
    }

    /** Micrometer and OpenTelemetry make a counter only of exactly this class, so totals are fed instead of asked. */
    private Measurable measurable(Definition metric, MetricGroup group) {
        CumulativeSum total = new CumulativeSum();
        if (metric.feed(group, increase -> total.record(registry.config(), increase, 0))) return total;
        return (config, now) -> metric.valueIn(group);
    }

    @Override
    public void removed(MetricGroup group) {
        Map<String, String> tags = group.tags();
        for (Definition metric : group.definitions()) {
            registry.removeMetric(new MetricName(metric.name(), group.name(), metric.description(), tags));
        }
    }
}
