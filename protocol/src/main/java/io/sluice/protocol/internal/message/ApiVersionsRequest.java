package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import org.jspecify.annotations.Nullable;

/**
 * Opens a connection by asking which versions the broker speaks. From version 5 it may name the cluster and the node that
 * the client means to reach, and any other broker answers {@code REBOOTSTRAP_REQUIRED} (KIP-1242).
 */
public record ApiVersionsRequest(
        String clientSoftwareName,
        String clientSoftwareVersion,
        @Nullable String clusterId,
        int nodeId) implements Request<ApiVersionsResponse> {
    public static final short FIRST_VERSION_WITH_NODE_CHECK = 5;
    public static final int ANY_NODE = -1;

    /** A request that any broker may answer. */
    public ApiVersionsRequest(String clientSoftwareName, String clientSoftwareVersion) {
        this(clientSoftwareName, clientSoftwareVersion, null, ANY_NODE);
    }

    /** The same request for one node of one cluster. A broker refuses a request that names only one of the two. */
    public ApiVersionsRequest addressedTo(String cluster, int node) {
        return new ApiVersionsRequest(clientSoftwareName, clientSoftwareVersion, cluster, node);
    }

    @Override
    public void writeTo(WireWriter out, short version) {
        if (version >= 3) out.string(clientSoftwareName);
        if (version >= 3) out.string(clientSoftwareVersion);
        if (version >= 5) out.nullableString(clusterId).int32(nodeId);
        out.taggedFields();
    }

    public static ApiVersionsRequest readFrom(WireReader in, short version) {
        String clientSoftwareName = version >= 3 ? in.string() : "";
        String clientSoftwareVersion = version >= 3 ? in.string() : "";
        String clusterId = version >= 5 ? in.nullableString() : null;
        int nodeId = version >= 5 ? in.int32() : ANY_NODE;
        in.skipTaggedFields();
        return new ApiVersionsRequest(clientSoftwareName, clientSoftwareVersion, clusterId, nodeId);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.API_VERSIONS;
    }

    @Override
    public ApiVersionsResponse readResponse(WireReader in, short version) {
        return ApiVersionsResponse.readFrom(in, version);
    }
}
