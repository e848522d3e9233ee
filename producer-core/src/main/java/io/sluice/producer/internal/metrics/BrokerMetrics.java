package io.sluice.producer.internal.metrics;

import java.util.function.DoubleSupplier;

/** Records the traffic with one broker, for the broker and for the producer as a whole. Any thread may call. */
public final class BrokerMetrics {
    final MetricGroup group;
    private final ProducerMetrics registry;

    BrokerMetrics(ProducerMetrics registry, int nodeId) {
        this.registry = registry;
        this.group = new MetricGroup(registry, MetricGroup.Scope.BROKER, Integer.toString(nodeId), null);
    }

    public void requestSent(int bytes, long nowNanos) {
        add(Quantity.REQUEST_BYTES, bytes, nowNanos);
    }

    public void requestAnswered(int responseBytes, long latencyNanos, long nowNanos) {
        add(Quantity.RESPONSE_BYTES, responseBytes, nowNanos);
        add(Quantity.REQUEST_NANOS, (double) latencyNanos, nowNanos);
    }

    /** Reports a response's throttle time. Zeros count, so that the mean is over all responses. */
    public void throttled(int throttleMillis, long nowNanos) {
        add(Quantity.THROTTLE_MILLIS, throttleMillis, nowNanos);
    }

    public void connectionOpened(long nowNanos) {
        add(Quantity.CONNECTIONS_OPENED, 1, nowNanos);
    }

    /** Call once for each {@link #connectionOpened}: the difference is published as the open connections. */
    public void connectionClosed(long nowNanos) {
        add(Quantity.CONNECTIONS_CLOSED, 1, nowNanos);
    }

    /** A TLS or SASL connection's authentication ended. */
    public void authenticated(boolean succeeded, long nowNanos) {
        add(succeeded ? Quantity.LOGINS : Quantity.FAILED_LOGINS, 1, nowNanos);
    }

    /** Says where to ask for this broker's unanswered requests. The supplier is called on readers' threads. */
    public void requestsInFlight(DoubleSupplier supplier) {
        group.set(Gauge.REQUESTS_IN_FLIGHT, supplier);
    }

    /** Says where to ask for what pacing has found out about this broker. The suppliers are called on readers' threads. */
    public void pacing(DoubleSupplier roundTripMillis, DoubleSupplier serviceMillis, DoubleSupplier requestLimitBytes) {
        group.set(Gauge.ROUND_TRIP_MILLIS, roundTripMillis);
        group.set(Gauge.SERVICE_MILLIS, serviceMillis);
        group.set(Gauge.REQUEST_LIMIT_BYTES, requestLimitBytes);
    }

    private void add(Quantity quantity, double value, long nowNanos) {
        synchronized (registry.lock) {
            group.add(quantity, value, nowNanos);
            registry.overall.add(quantity, value, nowNanos);
        }
    }
}
