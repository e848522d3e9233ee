package io.sluice.producer.internal.telemetry;

import java.util.Map;

/** Builds OpenTelemetry's {@code MetricsData} message, of one resource. Times are nanoseconds since 1970. */
final class MetricsData {
    // Field numbers, from OpenTelemetry's metrics.proto and common.proto.
    private static final int DATA_RESOURCE_METRICS = 1;
    private static final int RESOURCE_METRICS_RESOURCE = 1;
    private static final int RESOURCE_METRICS_SCOPE_METRICS = 2;
    private static final int RESOURCE_ATTRIBUTES = 1;
    private static final int SCOPE_METRICS_METRICS = 2;
    private static final int METRIC_NAME = 1;
    private static final int METRIC_GAUGE = 5;
    private static final int METRIC_SUM = 7;
    private static final int DATA_POINTS = 1;
    private static final int SUM_TEMPORALITY = 2;
    private static final int SUM_IS_MONOTONIC = 3;
    private static final int POINT_START_TIME = 2;
    private static final int POINT_TIME = 3;
    private static final int POINT_AS_DOUBLE = 4;
    private static final int POINT_AS_INT = 6;
    private static final int POINT_ATTRIBUTES = 7;
    private static final int KEY = 1;
    private static final int VALUE = 2;
    private static final int STRING_VALUE = 1;

    private static final int DELTA = 1;
    private static final int CUMULATIVE = 2;

    private final Protobuf metrics = new Protobuf();
    private final Map<String, String> resourceAttributes;
    private final long timeNanos;

    MetricsData(Map<String, String> resourceAttributes, long timeNanos) {
        this.resourceAttributes = resourceAttributes;
        this.timeNanos = timeNanos;
    }

    void addGauge(String name, Map<String, String> attributes, Number value) {
        Protobuf point = value instanceof Long || value instanceof Integer
                ? point(attributes).fixed64(POINT_AS_INT, value.longValue())
                : point(attributes).fixed64(POINT_AS_DOUBLE, Double.doubleToLongBits(value.doubleValue()));
        add(name, METRIC_GAUGE, new Protobuf().message(DATA_POINTS, point));
    }

    void addSum(String name, Map<String, String> attributes, double value, boolean isDelta, long startNanos) {
        Protobuf point = point(attributes)
                .fixed64(POINT_START_TIME, startNanos)
                .fixed64(POINT_AS_DOUBLE, Double.doubleToLongBits(value));
        Protobuf sum = new Protobuf()
                .message(DATA_POINTS, point)
                .varint(SUM_TEMPORALITY, isDelta ? DELTA : CUMULATIVE)
                .varint(SUM_IS_MONOTONIC, 1);
        add(name, METRIC_SUM, sum);
    }

    byte[] toBytes() {
        Protobuf ofResource = new Protobuf()
                .message(RESOURCE_METRICS_RESOURCE, withAttributes(RESOURCE_ATTRIBUTES, resourceAttributes))
                .message(RESOURCE_METRICS_SCOPE_METRICS, metrics);
        return new Protobuf().message(DATA_RESOURCE_METRICS, ofResource).toBytes();
    }

    private void add(String name, int kindField, Protobuf data) {
        metrics.message(
                SCOPE_METRICS_METRICS, new Protobuf().string(METRIC_NAME, name).message(kindField, data));
    }

    private Protobuf point(Map<String, String> attributes) {
        return withAttributes(POINT_ATTRIBUTES, attributes).fixed64(POINT_TIME, timeNanos);
    }

    private static Protobuf withAttributes(int field, Map<String, String> attributes) {
        Protobuf message = new Protobuf();
        attributes.forEach((key, value) -> message.message(
                field, new Protobuf().string(KEY, key).message(VALUE, new Protobuf().string(STRING_VALUE, value))));
        return message;
    }
}
