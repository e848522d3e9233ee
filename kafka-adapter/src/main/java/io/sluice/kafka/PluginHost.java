package io.sluice.kafka;

import io.sluice.producer.internal.config.Release;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.ClusterResourceListener;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.internals.Plugin;
import org.apache.kafka.common.metrics.Gauge;
import org.apache.kafka.common.metrics.KafkaMetricsContext;
import org.apache.kafka.common.metrics.Measurable;
import org.apache.kafka.common.metrics.MetricConfig;
import org.apache.kafka.common.metrics.Metrics;
import org.apache.kafka.common.metrics.MetricsContext;
import org.apache.kafka.common.metrics.MetricsReporter;
import org.slf4j.LoggerFactory;

/** What Apache's client gives its plug-ins: a metrics registry, news of the cluster, and a call to close at the end. */
final class PluginHost implements AutoCloseable {
    private final ApacheSettings settings;
    private final Metrics metrics;
    private final List<ClusterResourceListener> clusterListeners = new ArrayList<>();
    private final Deque<AutoCloseable> toClose = new ConcurrentLinkedDeque<>();
    private volatile boolean started;

    PluginHost(ApacheSettings settings) {
        this.settings = settings;
        AbstractConfig config = settings.config();
        // Spring and OpenTelemetry read the client id from whichever metric comes first, so every one has the tag.
        metrics = new Metrics(new MetricConfig()
                .tags(Map.of("client-id", settings.clientId()))
                .samples(config.getInt(ProducerConfig.METRICS_NUM_SAMPLES_CONFIG))
                .timeWindow(config.getLong(ProducerConfig.METRICS_SAMPLE_WINDOW_MS_CONFIG), TimeUnit.MILLISECONDS));
        closeLater(metrics);
        addAppInfo("version", "sluice"); // Micrometer makes it the kafka.version tag
        addAppInfo("start-time-ms", System.currentTimeMillis());
        addRelease();
    }

    Metrics metrics() {
        return metrics;
    }

    List<ClusterResourceListener> clusterListeners() {
        return Collections.unmodifiableList(clusterListeners);
    }

    void closeLater(AutoCloseable resource) {
        toClose.push(resource);
    }

    /** Leaves the resource open if the producer's constructor fails. */
    void closeLaterIfStarted(AutoCloseable resource) {
        closeLater(() -> {
            if (started) resource.close();
        });
    }

    /** Serves the optional interfaces of a plug-in that has been configured. */
    void introduce(Object plugin, String setting) {
        if (plugin instanceof ClusterResourceListener listener) clusterListeners.add(listener);
        // Plugin came with Monitorable in kafka-clients 4.1, and is linked only if this line runs.
        if (isMonitorable(plugin.getClass())) Plugin.wrapInstance(plugin, metrics, setting);
    }

    /** Creates the reporters, which hear nothing until {@link #start}. */
    List<MetricsReporter> openReporters() {
        List<MetricsReporter> reporters = CommonClientConfigs.metricsReporters(settings.clientId(), settings.config());
        for (MetricsReporter reporter : reporters) {
            closeLater(() -> {
                if (!metrics.reporters().contains(reporter)) reporter.close(); // else the registry closes it
            });
            if (reporter instanceof ClusterResourceListener listener) clusterListeners.add(listener);
        }
        return reporters;
    }

    /** The last step of construction, because JmxReporter registers an MBean anew for each metric that comes later. */
    void start(List<MetricsReporter> reporters) {
        MetricsContext context = new KafkaMetricsContext(
                "kafka.producer", settings.config().originalsWithPrefix(CommonClientConfigs.METRICS_CONTEXT_PREFIX));
        for (MetricsReporter reporter : reporters) {
            reporter.contextChange(context);
            metrics.addReporter(reporter);
        }
        started = true;
    }

    /** Closes everything once, the last opened first. One that throws is logged and does not stop the others. */
    @Override
    public void close() {
        for (AutoCloseable resource = toClose.poll(); resource != null; resource = toClose.poll()) {
            try {
                resource.close();
            } catch (Exception e) {
                LoggerFactory.getLogger(PluginHost.class).warn("{} failed to close", resource.getClass(), e);
            }
        }
    }

    private void addAppInfo(String name, Object value) {
        Gauge<Object> constant = (config, now) -> value;
        metrics.addMetric(metrics.metricName(name, "app-info", "The producer's " + name), constant);
    }

    /** The release is a tag on the number 1, because Micrometer, Flink and OpenTelemetry pass on no metric that is text. */
    private void addRelease() {
        Map<String, String> release = Map.of("release", Release.VERSION);
        Measurable one = (config, now) -> 1;
        metrics.addMetric(metrics.metricName("info", "producer-sluice-metrics", "Sluice's release", release), one);
    }

    private static boolean isMonitorable(Class<?> type) {
        try {
            return Class.forName("org.apache.kafka.common.metrics.Monitorable").isAssignableFrom(type);
        } catch (ClassNotFoundException olderKafkaClients) {
            return false;
        }
    }
}
