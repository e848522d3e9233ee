package io.sluice.producer.internal.connection;

import io.sluice.protocol.internal.message.MetadataResponse;
import org.jspecify.annotations.Nullable;

/** What the broker at the far end of one link has shown of its cluster and its node id. */
final class PeerIdentity {
    private static final int UNKNOWN = -1;

    private @Nullable String clusterId;
    private int nodeId = UNKNOWN;

    /** Some services give no cluster id. Nothing can be checked there, and the link is used as it is. */
    private boolean isAnonymous;

    /** Whether the link is known to lead to this cluster and, unless the id is negative, to this node. */
    boolean matches(String expectedCluster, int expectedNode) {
        return isAnonymous || (expectedCluster.equals(clusterId) && (expectedNode < 0 || expectedNode == nodeId));
    }

    /** The broker has accepted an ApiVersions request that named this cluster and node. */
    void onConfirmed(String cluster, int node) {
        clusterId = cluster;
        nodeId = node;
    }

    /** Metadata names the cluster. It does not name the broker that answers, unless that is the only one. */
    void onMetadata(MetadataResponse answer) {
        String named = answer.clusterId();
        if (named == null || named.isEmpty()) {
            isAnonymous = true;
            return;
        }
        clusterId = named;
        if (nodeId == UNKNOWN && answer.brokers().size() == 1) {
            nodeId = answer.brokers().get(0).nodeId();
        }
    }

    void onCannotTell() {
        isAnonymous = true;
    }

    /** The cluster that the broker has named, if that is not the expected one. */
    @Nullable
    String clusterOtherThan(String expected) {
        return expected.equals(clusterId) ? null : clusterId;
    }
}
