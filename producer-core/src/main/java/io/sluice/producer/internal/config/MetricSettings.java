package io.sluice.producer.internal.config;

import java.util.List;

/** What the producer reports about itself. */
public final class MetricSettings {
    static final String JMX_REPORTER = "org.apache.kafka.common.metrics.JmxReporter";
    static final Section ROWS = new Section("Metrics");

    /** Once checked, it holds nothing but the JMX reporter: so it is empty exactly when JMX is off. */
    public static final Setting<List<Object>> METRIC_REPORTERS = ROWS.honoured(
            "metric.reporters",
            Type.PLUGINS,
            List.of(JMX_REPORTER),
            "The default stands for Sluice's own MBeans, and an empty list turns them off. Other reporters need `kafka-adapter`.");

    public static final Setting<Long> METRICS_SAMPLE_WINDOW_MS = ROWS.honoured(
            "metrics.sample.window.ms",
            Type.MILLIS,
            30_000L,
            "The length of one of the windows over which rates, averages and percentiles are taken.");
    public static final Setting<Integer> METRICS_NUM_SAMPLES = ROWS.honoured(
            "metrics.num.samples",
            Type.intAtLeast(1),
            2,
            "How many such windows count. Above 100, the same time is covered by 100 longer ones.");
    public static final Setting<Boolean> ENABLE_METRICS_PUSH = ROWS.honoured(
            "enable.metrics.push",
            Type.BOOLEAN,
            true,
            "Pushes the metrics that the cluster subscribes to, if it does.");

    static {
        ROWS.noEffect(
                "metrics.recording.level", Type.oneOf("INFO", "DEBUG", "TRACE"), "Every metric is always recorded.");
    }

    private MetricSettings() {}
}
