package io.sluice.broker;

import java.nio.ByteBuffer;
import java.util.UUID;

/**
 * One push of a client's metrics.
 *
 * @param clientInstanceId the id that the cluster gave the client
 * @param terminating whether the client sent it as it closed
 * @param data OpenTelemetry's {@code MetricsData} message, not compressed
 */
public record PushedMetrics(UUID clientInstanceId, boolean terminating, ByteBuffer data) {}
