package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.wire.ErrorCode.UNSUPPORTED_VERSION;

import io.sluice.protocol.internal.message.ApiVersionsResponse;
import io.sluice.protocol.internal.message.ApiVersionsResponse.ApiVersion;
import io.sluice.protocol.internal.wire.ApiKey;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** The API versions that a node offers: all that the messages can express, unless capped to play an older broker. */
public final class Versions {
    private final Map<ApiKey, Integer> caps = new EnumMap<>(ApiKey.class);

    private boolean offersTelemetry;

    /** Kafka lists the requests of KIP-714 only if it has a plug-in that takes the metrics. */
    public void offerTelemetry() {
        offersTelemetry = true;
    }

    /** A cap below the API's oldest version takes the API away. */
    public void cap(ApiKey api, int maxVersion) {
        caps.put(api, maxVersion);
    }

    public boolean serves(ApiKey api, int version) {
        return version >= api.minVersion() && version <= max(api);
    }

    /** The answer to an ApiVersions request that is too new. Before version 3 brokers did not say what to try. */
    public ApiVersionsResponse refuseApiVersions() {
        return max(ApiKey.API_VERSIONS) >= 3
                ? ApiVersionsResponse.unsupportedVersion(rangeOf(ApiKey.API_VERSIONS))
                : new ApiVersionsResponse(UNSUPPORTED_VERSION, List.of(), 0, List.of(), -1, List.of());
    }

    List<ApiVersion> advertised() {
        List<ApiVersion> ranges = new ArrayList<>();
        for (ApiKey api : ApiKey.values()) {
            if (max(api) >= api.minVersion()) ranges.add(rangeOf(api));
        }
        return ranges;
    }

    private ApiVersion rangeOf(ApiKey api) {
        // Like Kafka, claim Produce 0 without serving it: librdkafka compresses only for brokers that list it.
        return new ApiVersion(api.id(), api == ApiKey.PRODUCE ? 0 : api.minVersion(), max(api));
    }

    private short max(ApiKey api) {
        if (!offersTelemetry && (api == ApiKey.GET_TELEMETRY_SUBSCRIPTIONS || api == ApiKey.PUSH_TELEMETRY)) return -1;
        return (short) Math.max(-1, Math.min(api.maxVersion(), caps.getOrDefault(api, Integer.MAX_VALUE)));
    }
}
