package io.sluice.producer.internal.metrics;

import io.sluice.producer.Reason;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Records what happens to one topic's batches, for the topic and for the producer as a whole. Any thread may call. */
public final class TopicMetrics {
    // Added in loops, so that the JIT compiles the adding once and not for each quantity.
    private static final Quantity[] OF_SENT_BATCH = {
        Quantity.BATCH_RECORDS,
        Quantity.BATCH_BYTES,
        Quantity.BATCH_FILL,
        Quantity.COMPRESSION_RATIO,
        Quantity.QUEUE_NANOS,
        Quantity.MEAN_RECORD_BYTES,
        Quantity.LARGEST_RECORD_BYTES
    };
    private static final Quantity[] OF_ACKNOWLEDGED_BATCH = {Quantity.ACKNOWLEDGED_RECORDS, Quantity.DELIVERY_NANOS};

    private final ProducerMetrics registry;
    private final String topic;
    private final MetricGroup group;
    private final double[] values = new double[OF_SENT_BATCH.length];
    private @Nullable Map<Reason, MetricGroup> failures;

    TopicMetrics(ProducerMetrics registry, String topic) {
        this.registry = registry;
        this.topic = topic;
        this.group = new MetricGroup(registry, MetricGroup.Scope.TOPIC, topic, null);
    }

    /**
     * A batch was put into a request, for the first time or again.
     *
     * @param wireBytes its size as sent, after compression
     * @param uncompressedBytes its size had it not been compressed
     * @param fill its size over the size at which it would have been full
     * @param queuedNanos the time since its first record was accepted
     */
    public void batchSent(
            int records,
            int wireBytes,
            int uncompressedBytes,
            int largestRecordBytes,
            double fill,
            long queuedNanos,
            long nowNanos) {
        synchronized (registry.lock) {
            values[0] = records;
            values[1] = wireBytes;
            values[2] = Math.min(fill, 1);
            values[3] = (double) wireBytes / uncompressedBytes;
            values[4] = (double) queuedNanos;
            // The batch's header is in uncompressedBytes, and must not lift the mean above the largest.
            values[5] = Math.min((double) uncompressedBytes / records, largestRecordBytes);
            values[6] = largestRecordBytes;
            addValues(OF_SENT_BATCH, nowNanos);
        }
    }

    /** A batch succeeded, {@code deliveryNanos} after its first record was accepted. */
    public void batchAcknowledged(int records, long deliveryNanos, long nowNanos) {
        synchronized (registry.lock) {
            values[0] = records;
            values[1] = (double) deliveryNanos;
            addValues(OF_ACKNOWLEDGED_BATCH, nowNanos);
        }
    }

    public void batchRetried(int records, long nowNanos) {
        synchronized (registry.lock) {
            add(Quantity.RETRIED_RECORDS, records, nowNanos);
        }
    }

    public void batchSplit(long nowNanos) {
        synchronized (registry.lock) {
            add(Quantity.SPLITS, 1, nowNanos);
        }
    }

    /** Records failed for good, whether in a batch or refused by {@code send}. */
    public void failed(Reason reason, int records, long nowNanos) {
        boolean isFirst;
        synchronized (registry.lock) {
            registry.failed(reason, records, nowNanos);
            group.add(Quantity.FAILED_RECORDS, records, nowNanos);
            if (failures == null) failures = new EnumMap<>(Reason.class);
            MetricGroup ofReason = failures.get(reason);
            isFirst = ofReason == null;
            if (ofReason == null) {
                ofReason = new MetricGroup(registry, MetricGroup.Scope.TOPIC_FAILURE, topic, reason);
                failures.put(reason, ofReason);
            }
            ofReason.add(Quantity.FAILED_RECORDS, records, nowNanos);
        }
        if (isFirst) registry.groupsChanged();
    }

    /** The caller holds the registry's lock. */
    void addGroupsTo(List<MetricGroup> groups) {
        groups.add(group);
        if (failures != null) groups.addAll(failures.values());
    }

    private void addValues(Quantity[] quantities, long nowNanos) {
        for (int i = 0; i != quantities.length; i++) {
            add(quantities[i], values[i], nowNanos);
        }
    }

    private void add(Quantity quantity, double value, long nowNanos) {
        if (quantity != Quantity.MEAN_RECORD_BYTES && quantity != Quantity.LARGEST_RECORD_BYTES) {
            group.add(quantity, value, nowNanos); // no metric gives a topic's record sizes
        }
        registry.overall.add(quantity, value, nowNanos);
    }
}
