package io.sluice.producer.internal.metrics;

import io.sluice.producer.Reason;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.DoubleConsumer;
import java.util.function.DoubleSupplier;
import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The metrics of one subject: the producer, a topic, a broker, or one reason for failure. It holds numbers only; names
 * are made when someone asks. The registry's lock guards the samples.
 */
public final class MetricGroup {
    /** The kinds of subject, under the group names that Apache's client uses for the first three. */
    enum Scope {
        PRODUCER("producer-metrics"),
        TOPIC("producer-topic-metrics"),
        BROKER("producer-node-metrics"),
        FAILURE("producer-failure-metrics"),
        TOPIC_FAILURE("producer-topic-failure-metrics");

        private final String groupName;

        Scope(String groupName) {
            this.groupName = groupName;
        }
    }

    /** Percentiles are within 3%. Topics may be many, so theirs are within 13% and take a quarter of the space. */
    private static final int FINE_BITS = 4;

    private static final int COARSE_BITS = 2;

    private final ProducerMetrics registry;
    private final Scope scope;
    private final String subject;
    private final @Nullable Reason reason;
    private final Map<Quantity, SampleSeries> series = new EnumMap<>(Quantity.class);
    private final Map<Gauge, DoubleSupplier> gauges = new EnumMap<>(Gauge.class);
    private @Nullable Map<Quantity, DoubleConsumer> followers;
    private long firstSampleNanos = Long.MAX_VALUE;

    MetricGroup(ProducerMetrics registry, Scope scope, String subject, @Nullable Reason reason) {
        this.registry = registry;
        this.scope = scope;
        this.subject = subject;
        this.reason = reason;
    }

    public String name() {
        return scope.groupName;
    }

    public Map<String, String> tags() {
        Map<String, String> tags = new LinkedHashMap<>();
        tags.put("client-id", registry.clientId());
        if (scope == Scope.TOPIC || scope == Scope.TOPIC_FAILURE) tags.put("topic", subject);
        if (scope == Scope.BROKER) tags.put("node-id", "node-" + subject);
        if (reason != null) tags.put("reason", reason.name().toLowerCase(Locale.ROOT));
        return tags;
    }

    public List<Definition> definitions() {
        return MetricCatalog.of(scope);
    }

    /** The caller holds the registry's lock. */
    void add(Quantity quantity, double value, long nowNanos) {
        SampleSeries samples = series.get(quantity);
        if (samples == null) {
            int precisionBits = scope == Scope.TOPIC ? COARSE_BITS : FINE_BITS;
            Window window = registry.window;
            samples = new SampleSeries(
                    window, quantity.hasPercentiles() ? new Histogram(window.periods(), precisionBits) : null);
            series.put(quantity, samples);
            firstSampleNanos = Math.min(firstSampleNanos, nowNanos);
        }
        samples.add(value, nowNanos);
        DoubleConsumer follower = followers == null ? null : followers.get(quantity);
        if (follower != null) follower.accept(value);
    }

    double read(Quantity quantity, Statistic statistic) {
        long nowNanos = registry.nowNanos();
        synchronized (registry.lock) {
            SampleSeries samples = series.get(quantity);
            if (samples == null) return new SampleSeries(registry.window, null).read(statistic, 1);
            samples.advanceTo(nowNanos);
            // A young group's rates are over its own life, but at least a second, or one batch would look like a flood.
            long windowNanos = nowNanos - Math.max(firstSampleNanos, registry.window.startNanos(nowNanos));
            return samples.read(statistic, Math.max(1, windowNanos / 1e9));
        }
    }

    void set(Gauge gauge, DoubleSupplier supplier) {
        synchronized (registry.lock) {
            gauges.put(gauge, supplier);
        }
    }

    void adjust(Gauge gauge, DoubleUnaryOperator adjustment) {
        synchronized (registry.lock) {
            DoubleSupplier own = gauges.getOrDefault(gauge, () -> 0);
            gauges.put(gauge, () -> adjustment.applyAsDouble(own.getAsDouble()));
        }
    }

    double read(Gauge gauge) {
        DoubleSupplier supplier;
        synchronized (registry.lock) {
            supplier = gauges.get(gauge);
        }
        // Outside the lock: the supplier may take its owner's lock, which is held while the owner records.
        return supplier == null ? 0 : supplier.getAsDouble();
    }

    void feed(Quantity quantity, Statistic total, DoubleConsumer counter) {
        DoubleConsumer follower = total == Statistic.COUNT ? value -> counter.accept(1) : counter;
        synchronized (registry.lock) {
            SampleSeries samples = series.get(quantity);
            if (samples != null) counter.accept(samples.read(total, 1));
            if (followers == null) followers = new EnumMap<>(Quantity.class);
            followers.merge(quantity, follower, DoubleConsumer::andThen);
        }
    }
}
