package io.sluice.broker.internal.fault;

import io.sluice.protocol.internal.wire.ApiKey;
import org.jspecify.annotations.Nullable;

/** The requests that a fault strikes. A null topic, and {@link #ANY} for a number, match every request. */
public record Target(
        ApiKey api,
        int node,
        @Nullable String topic,
        int partition,
        int versionAbove,
        int bytesAbove,
        boolean relogins) {
    public static final int ANY = -1;

    public static Target of(ApiKey api) {
        return new Target(api, ANY, null, ANY, ANY, ANY, false);
    }

    public Target onNode(int id) {
        return new Target(api, id, topic, partition, versionAbove, bytesAbove, relogins);
    }

    public Target forTopic(String name) {
        return forPartition(name, ANY);
    }

    public Target forPartition(String name, int index) {
        return new Target(api, node, name, index, versionAbove, bytesAbove, relogins);
    }

    public Target aboveVersion(int version) {
        return new Target(api, node, topic, partition, version, bytesAbove, relogins);
    }

    public Target largerThan(int bytes) {
        return new Target(api, node, topic, partition, versionAbove, bytes, relogins);
    }

    public Target reloginsOnly() {
        return new Target(api, node, topic, partition, versionAbove, bytesAbove, true);
    }

    /** Whether a partition, or with {@link #ANY} a whole topic, is aimed at. */
    public boolean covers(String otherTopic, int otherPartition) {
        return topic == null
                || (topic.equals(otherTopic)
                        && (partition == ANY || otherPartition == ANY || partition == otherPartition));
    }

    boolean covers(RequestSummary request) {
        return api == request.api()
                && (node == ANY || node == request.node())
                && (versionAbove == ANY || request.version() > versionAbove)
                && request.sizeBytes() > bytesAbove
                && (!relogins || request.loggedInBefore());
    }
}
