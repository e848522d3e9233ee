package io.sluice.producer.internal.config;

import static io.sluice.producer.internal.config.BatchSettings.LINGER_MS;
import static io.sluice.producer.internal.config.ConnectionSettings.CONNECTIONS_MAX_IDLE_MS;
import static io.sluice.producer.internal.config.ConnectionSettings.RECONNECT_BACKOFF_MAX_MS;
import static io.sluice.producer.internal.config.ConnectionSettings.RECONNECT_BACKOFF_MS;
import static io.sluice.producer.internal.config.ConnectionSettings.SOCKET_CONNECTION_SETUP_TIMEOUT_MAX_MS;
import static io.sluice.producer.internal.config.ConnectionSettings.SOCKET_CONNECTION_SETUP_TIMEOUT_MS;
import static io.sluice.producer.internal.config.DeliverySettings.DELIVERY_TIMEOUT_MS;
import static io.sluice.producer.internal.config.DeliverySettings.REQUEST_TIMEOUT_MS;
import static io.sluice.producer.internal.config.DeliverySettings.RETRY_BACKOFF_MAX_MS;
import static io.sluice.producer.internal.config.DeliverySettings.RETRY_BACKOFF_MS;
import static io.sluice.producer.internal.config.MetricSettings.METRICS_NUM_SAMPLES;
import static io.sluice.producer.internal.config.MetricSettings.METRICS_SAMPLE_WINDOW_MS;
import static io.sluice.producer.internal.config.SecuritySettings.SASL_LOGIN_RETRY_BACKOFF_MAX_MS;
import static io.sluice.producer.internal.config.SecuritySettings.SASL_LOGIN_RETRY_BACKOFF_MS;

import java.util.List;
import org.slf4j.Logger;

/**
 * Fits settings that bound one another, so that a value which the user left out gives way to one that they set. Those
 * that can differ by topic are fitted in {@link TopicSettings}.
 */
final class DependentDefaults {
    /** Metadata and transaction requests use the same timeout, and must work however short a record's life is. */
    private static final int MIN_DERIVED_REQUEST_TIMEOUT_MILLIS = 1_000;
    /** Apache's client still delivers when these limits are 0, so a connection must live long enough to be used. */
    private static final long MIN_CONNECTION_MILLIS = 10;
    /** Each window takes memory for every topic. */
    private static final int MAX_METRIC_WINDOWS = 100;

    private DependentDefaults() {}

    static void apply(Values values, Logger log) {
        fitRequestTimeout(values);
        fitRetryBackoff(values, log);
        // As in Apache's client, this pause does not grow if it is set without its maximum.
        if (values.isSet(RECONNECT_BACKOFF_MS) && !values.isSet(RECONNECT_BACKOFF_MAX_MS)) {
            values.derive(RECONNECT_BACKOFF_MAX_MS, values.get(RECONNECT_BACKOFF_MS));
        }
        fitPair(values, RECONNECT_BACKOFF_MS, RECONNECT_BACKOFF_MAX_MS);
        fitPair(values, SOCKET_CONNECTION_SETUP_TIMEOUT_MS, SOCKET_CONNECTION_SETUP_TIMEOUT_MAX_MS);
        fitPair(values, SASL_LOGIN_RETRY_BACKOFF_MS, SASL_LOGIN_RETRY_BACKOFF_MAX_MS);
        for (Setting<Long> limit : List.of(
                SOCKET_CONNECTION_SETUP_TIMEOUT_MS, SOCKET_CONNECTION_SETUP_TIMEOUT_MAX_MS, CONNECTIONS_MAX_IDLE_MS)) {
            if (values.get(limit) >= 0) values.derive(limit, Math.max(values.get(limit), MIN_CONNECTION_MILLIS));
        }
        fitMetricWindows(values);
    }

    private static void fitRequestTimeout(Values values) {
        if (values.isSet(REQUEST_TIMEOUT_MS) || !values.isSet(DELIVERY_TIMEOUT_MS)) return;
        long leftMillis = values.get(DELIVERY_TIMEOUT_MS) - values.get(LINGER_MS);
        if (leftMillis < values.get(REQUEST_TIMEOUT_MS)) {
            values.derive(REQUEST_TIMEOUT_MS, (int) Math.max(leftMillis, MIN_DERIVED_REQUEST_TIMEOUT_MILLIS));
        }
    }

    /** This maximum holds even when unset. It does in Apache's client, and longer pauses would fail records that it delivers. */
    private static void fitRetryBackoff(Values values, Logger log) {
        long maxMillis = values.get(RETRY_BACKOFF_MAX_MS);
        if (values.get(RETRY_BACKOFF_MS) <= maxMillis) return;
        if (values.isSet(RETRY_BACKOFF_MS)) {
            log.warn(
                    "retry.backoff.ms is above retry.backoff.max.ms, so each pause is {} ms; raise that too for longer ones",
                    maxMillis);
        }
        values.derive(RETRY_BACKOFF_MS, maxMillis);
    }

    /** A maximum that is set lowers the first value; one that is not set rises to it. */
    private static void fitPair(Values values, Setting<Long> first, Setting<Long> max) {
        if (values.get(first) <= values.get(max)) return;
        if (values.isSet(max)) values.derive(first, values.get(max));
        else values.derive(max, values.get(first));
    }

    /** Fewer and longer windows cover the same time. */
    private static void fitMetricWindows(Values values) {
        int windows = values.get(METRICS_NUM_SAMPLES);
        if (windows <= MAX_METRIC_WINDOWS) return;
        double totalMillis = (double) values.get(METRICS_SAMPLE_WINDOW_MS) * windows;
        values.derive(METRICS_SAMPLE_WINDOW_MS, (long) (totalMillis / MAX_METRIC_WINDOWS));
        values.derive(METRICS_NUM_SAMPLES, MAX_METRIC_WINDOWS);
    }
}
