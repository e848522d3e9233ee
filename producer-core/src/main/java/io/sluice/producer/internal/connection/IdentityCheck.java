package io.sluice.producer.internal.connection;

import static io.sluice.protocol.internal.message.ApiVersionsRequest.FIRST_VERSION_WITH_NODE_CHECK;

import io.sluice.protocol.internal.message.ApiVersionsRequest;
import io.sluice.protocol.internal.message.ApiVersionsResponse;
import io.sluice.protocol.internal.message.MetadataRequest;
import io.sluice.protocol.internal.message.MetadataResponse;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Makes sure that one link leads to the expected cluster and node. An advertised address can pass to another broker, which
 * would acknowledge records for a topic of the same name as readily as ours.
 *
 * <p>From Kafka 4.4 a broker checks both ids itself when ApiVersions names them (KIP-1242). An older broker, or one at a
 * bootstrap address, whose node id we do not know, is asked for the metadata of no topic, which names its cluster. Where an
 * answer that the link needed anyway has shown enough, nothing more is asked.
 */
final class IdentityCheck {
    private static final short FIRST_METADATA_WITH_CLUSTER_ID = 2;
    private static final int UNKNOWN = -1;

    private final ConnectionSetup setup;
    private final BrokerConnection connection;
    private final Connector connector;

    private short metadataVersion = BrokerVersions.NONE;
    private boolean brokerChecksNode;
    private @Nullable String shownCluster;
    private int shownNode = UNKNOWN;

    /** Some services give no cluster id. Nothing can be checked there, so the link is used as it is. */
    private boolean isAnonymous;

    IdentityCheck(ConnectionSetup setup, BrokerConnection connection, Connector connector) {
        this.setup = setup;
        this.connection = connection;
        this.connector = connector;
    }

    void onVersions(BrokerVersions versions) {
        brokerChecksNode = versions.offersNodeCheck();
        metadataVersion = versions.highest(ApiKey.METADATA, FIRST_METADATA_WITH_CLUSTER_ID, Short.MAX_VALUE);
        if (metadataVersion == BrokerVersions.NONE) isAnonymous = true;
    }

    /** Whether the link has shown all that its broker can show of the cluster and node that are expected now. */
    boolean hasPassed() {
        String cluster = connector.expectedClusterId();
        if (cluster == null || isAnonymous) return true;
        return cluster.equals(shownCluster) && (!canCheckNode() || connection.expectedNodeId() == shownNode);
    }

    /** Asks for whatever has yet to be shown, and then ends the setup or fails it. */
    void run(long nowNanos) {
        if (hasPassed()) {
            setup.finish(nowNanos);
        } else if (canCheckNode()) {
            ApiVersionsRequest request = addressedRequest();
            setup.ask(
                    request,
                    FIRST_VERSION_WITH_NODE_CHECK,
                    (answer, now) -> onNodeChecked(request, answer, now),
                    nowNanos);
        } else {
            setup.ask(MetadataRequest.forTopics(List.of(), false), metadataVersion, this::onClusterNamed, nowNanos);
        }
    }

    /** An ApiVersions request that names the expected cluster and node, if both are known. */
    ApiVersionsRequest addressedRequest() {
        String cluster = connector.expectedClusterId();
        int node = connection.expectedNodeId();
        ApiVersionsRequest plain = ConnectionSetup.API_VERSIONS;
        return cluster == null || node < 0 ? plain : plain.addressedTo(cluster, node);
    }

    /** Notes whether the broker accepted the ids that the request named. If it refused them, the setup fails. */
    boolean acceptsAnswer(ApiVersionsRequest request, ApiVersionsResponse answer, long nowNanos) {
        String cluster = request.clusterId();
        if (cluster == null) return true;
        if (answer.errorCode() == ErrorCode.REBOOTSTRAP_REQUIRED) {
            setup.fail(WrongBrokerException.ofOtherNode(cluster, request.nodeId()), nowNanos);
            return false;
        }
        if (answer.errorCode() == ErrorCode.NONE) {
            shownCluster = cluster;
            shownNode = request.nodeId();
        }
        return true;
    }

    /**
     * Notes the cluster that any Metadata answer on this link names, and returns the mismatch if it is not the expected one.
     * The first cluster that a producer hears of becomes the expected one.
     */
    @Nullable
    WrongBrokerException noteCluster(MetadataResponse answer) {
        String named = answer.clusterId();
        if (named == null || named.isEmpty()) {
            isAnonymous = true;
            return null;
        }
        shownCluster = named;
        // Metadata does not say which broker is answering, unless the cluster has only one.
        if (shownNode == UNKNOWN && answer.brokers().size() == 1) {
            shownNode = answer.brokers().get(0).nodeId();
        }
        if (connector.expectedClusterId() == null) connector.expectCluster(named);
        String expected = connector.expectedClusterId();
        return expected == null || expected.equals(named) ? null : WrongBrokerException.ofOtherCluster(named, expected);
    }

    private boolean canCheckNode() {
        return brokerChecksNode && connection.expectedNodeId() >= 0;
    }

    private void onNodeChecked(ApiVersionsRequest request, ApiVersionsResponse answer, long nowNanos) {
        if (!acceptsAnswer(request, answer, nowNanos)) return;
        if (answer.errorCode() == ErrorCode.NONE) {
            run(nowNanos);
        } else {
            setup.fail(new IOException("it answered " + answer.errorCode()), nowNanos);
        }
    }

    private void onClusterNamed(MetadataResponse answer, long nowNanos) {
        WrongBrokerException mismatch = noteCluster(answer);
        if (mismatch == null) {
            run(nowNanos);
        } else {
            setup.fail(mismatch, nowNanos);
        }
    }
}
