package io.sluice.kafka;

import io.sluice.producer.internal.metrics.ProducerMetrics;
import java.util.List;
import org.apache.kafka.common.ClusterResource;
import org.apache.kafka.common.ClusterResourceListener;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Tells plug-ins the cluster's id. The I/O thread runs no user code, so they are told by the next thread that is about
 * to call one of them.
 */
final class ClusterListeners {
    private final List<ClusterResourceListener> listeners;
    private final ProducerMetrics source;
    private volatile @Nullable String announced;

    ClusterListeners(List<ClusterResourceListener> listeners, ProducerMetrics source) {
        this.listeners = listeners;
        this.source = source;
    }

    void announce() {
        if (listeners.isEmpty()) return;
        String clusterId = source.clusterId();
        if (clusterId != null && !clusterId.equals(announced)) announceOnce(clusterId);
    }

    private synchronized void announceOnce(String clusterId) {
        if (clusterId.equals(announced)) return;
        for (ClusterResourceListener listener : listeners) {
            try {
                listener.onUpdate(new ClusterResource(clusterId));
            } catch (Exception e) {
                LoggerFactory.getLogger(ClusterListeners.class).warn("{} threw from onUpdate", listener.getClass(), e);
            }
        }
        announced = clusterId;
    }
}
