package io.sluice.producer.internal.connection;

import io.sluice.protocol.internal.message.ApiVersionsRequest;
import io.sluice.protocol.internal.message.ApiVersionsResponse;
import io.sluice.protocol.internal.message.ApiVersionsResponse.ApiVersion;
import io.sluice.protocol.internal.wire.ApiKey;

/** The request versions that a broker offers. */
record BrokerVersions(ApiVersionsResponse response) {
    static final short NONE = -1;

    /** The highest version within the range that both sides know, or {@link #NONE}. */
    short highest(ApiKey api, int min, int max) {
        ApiVersion theirs = response.versionsOf(api);
        if (theirs == null) return NONE;
        int highest = Math.min(Math.min(max, api.maxVersion()), theirs.maxVersion());
        return highest < Math.max(Math.max(min, api.minVersion()), theirs.minVersion()) ? NONE : (short) highest;
    }

    boolean offersNodeCheck() {
        return highest(ApiKey.API_VERSIONS, ApiVersionsRequest.FIRST_VERSION_WITH_NODE_CHECK, Short.MAX_VALUE) != NONE;
    }

    /** As {@link #highest}, but throws if there is none. */
    short require(ApiKey api, int min, int max, BrokerConnection connection) {
        short version = highest(api, min, max);
        if (version != NONE) return version;
        ApiVersion theirs = response.versionsOf(api);
        String offered =
                theirs == null ? "no version" : "versions " + theirs.minVersion() + " to " + theirs.maxVersion();
        throw new UnsupportedVersionFailure("The broker at %s offers %s of %s, and this producer needs one of %d to %d"
                .formatted(connection.address(), offered, api, min, max));
    }
}
