package io.sluice.broker.internal.fault;

import io.sluice.protocol.internal.wire.ApiKey;
import org.jspecify.annotations.Nullable;

/** The requests that a fault strikes. A null topic, and a node or partition of -1, stand for any. */
public record Target(ApiKey api, int node, @Nullable String topic, int partition) {
    public static final int ANY = -1;

    public static Target of(ApiKey api) {
        return new Target(api, ANY, null, ANY);
    }

    public Target onNode(int id) {
        return new Target(api, id, topic, partition);
    }

    public Target forTopic(String name) {
        return new Target(api, node, name, ANY);
    }

    public Target forPartition(String name, int index) {
        return new Target(api, node, name, index);
    }

    /** Whether a partition, or with {@link #ANY} a whole topic, is aimed at. */
    public boolean covers(String otherTopic, int otherPartition) {
        return topic == null
                || (topic.equals(otherTopic)
                        && (partition == ANY || otherPartition == ANY || partition == otherPartition));
    }

    boolean covers(ApiKey otherApi, int otherNode) {
        return api == otherApi && (node == ANY || node == otherNode);
    }
}
