package io.sluice.kafka;

import io.sluice.producer.internal.telemetry.Reading;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.metrics.KafkaMetric;
import org.apache.kafka.common.metrics.Measurable;
import org.apache.kafka.common.metrics.stats.CumulativeSum;
import org.apache.kafka.common.metrics.stats.WindowedCount;

/** The metrics that brokers may subscribe to beside the core's: the adapter's, its plug-ins' and the application's. */
final class SubscribableMetrics implements Supplier<List<Reading>> {
    /** The rest of the producer's registry mirrors the core. */
    private static final Set<String> ADAPTERS_GROUPS = Set.of("app-info", "plugins", "producer-sluice-metrics");

    private final Map<MetricName, KafkaMetric> producers;
    private final Map<MetricName, KafkaMetric> applications = new ConcurrentHashMap<>();

    SubscribableMetrics(Map<MetricName, KafkaMetric> producers) {
        this.producers = producers;
    }

    void register(KafkaMetric metric) {
        applications.put(metric.metricName(), metric);
    }

    void unregister(KafkaMetric metric) {
        applications.remove(metric.metricName());
    }

    /** Of two metrics with one name the first is pushed, so the application's cannot replace the producer's. */
    @Override
    public List<Reading> get() {
        Stream<KafkaMetric> adapters = producers.values().stream()
                .filter(metric -> ADAPTERS_GROUPS.contains(metric.metricName().group()));
        return Stream.concat(adapters, applications.values().stream())
                .map(SubscribableMetrics::readingOf)
                .toList();
    }

    private static Reading readingOf(KafkaMetric metric) {
        MetricName name = metric.metricName();
        return new Reading(name.group(), name.name(), name.tags(), isTotal(metric), metric::metricValue);
    }

    /** These are the two kinds that Apache's client pushes as sums. */
    private static boolean isTotal(KafkaMetric metric) {
        try {
            Measurable measurable = metric.measurable();
            return measurable instanceof CumulativeSum || measurable instanceof WindowedCount;
        } catch (IllegalStateException isGauge) { // kafka-clients 3.4 has no isMeasurable.
            return false;
        }
    }
}
