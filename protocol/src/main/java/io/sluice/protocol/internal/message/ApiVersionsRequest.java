package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;

/** Opens a connection by asking which versions the broker speaks. */
public record ApiVersionsRequest(String clientSoftwareName, String clientSoftwareVersion)
        implements Request<ApiVersionsResponse> {
    @Override
    public void writeTo(WireWriter out, short version) {
        if (version >= 3) out.string(clientSoftwareName);
        if (version >= 3) out.string(clientSoftwareVersion);
        out.taggedFields();
    }

    public static ApiVersionsRequest readFrom(WireReader in, short version) {
        String clientSoftwareName = version >= 3 ? in.string() : "";
        String clientSoftwareVersion = version >= 3 ? in.string() : "";
        in.skipTaggedFields();
        return new ApiVersionsRequest(clientSoftwareName, clientSoftwareVersion);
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
