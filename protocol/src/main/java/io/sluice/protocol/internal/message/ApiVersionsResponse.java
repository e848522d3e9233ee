package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The versions that a broker speaks and, from version 3, the cluster's features (KIP-584); their epoch is -1 if unknown. */
public record ApiVersionsResponse(
        ErrorCode errorCode,
        List<ApiVersion> apiKeys,
        int throttleTimeMs,
        List<SupportedFeature> supportedFeatures,
        long finalizedFeaturesEpoch,
        List<FinalizedFeature> finalizedFeatures)
        implements Response {
    private static final int SUPPORTED_TAG = 0;
    private static final int EPOCH_TAG = 1;
    private static final int FINALIZED_TAG = 2;

    /** The answer to a version that is too new: it names the versions of ApiVersions to try instead. */
    public static ApiVersionsResponse unsupportedVersion(ApiVersion supported) {
        return new ApiVersionsResponse(ErrorCode.UNSUPPORTED_VERSION, List.of(supported), 0, List.of(), -1, List.of());
    }

    /** The broker's versions of an API, or null if it lacks that API. */
    public @Nullable ApiVersion versionsOf(ApiKey api) {
        for (ApiVersion range : apiKeys) {
            if (range.apiKey() == api.id()) return range;
        }
        return null;
    }

    /** The level at which the cluster runs a feature, such as {@code transaction.version}; 0 if it is off. */
    public short finalizedLevel(String feature) {
        for (FinalizedFeature finalized : finalizedFeatures) {
            if (finalized.name().equals(feature)) return finalized.maxVersionLevel();
        }
        return 0;
    }

    @Override
    public void writeTo(WireWriter out, short version) {
        out.errorCode(errorCode);
        out.array(apiKeys, version);
        if (version >= 1) out.int32(throttleTimeMs);
        Map<Integer, Struct> tagged = new HashMap<>();
        if (!supportedFeatures.isEmpty()) {
            tagged.put(SUPPORTED_TAG, (field, unused) -> field.array(supportedFeatures, version));
        }
        if (finalizedFeaturesEpoch != -1) tagged.put(EPOCH_TAG, (field, unused) -> field.int64(finalizedFeaturesEpoch));
        if (!finalizedFeatures.isEmpty()) {
            tagged.put(FINALIZED_TAG, (field, unused) -> field.array(finalizedFeatures, version));
        }
        out.taggedFields(tagged, version);
    }

    public static ApiVersionsResponse readFrom(WireReader in, short version) {
        ErrorCode errorCode = in.errorCode();
        List<ApiVersion> apiKeys = in.array(ApiVersion::readFrom, version);
        int throttleTimeMs = version >= 1 ? in.int32() : 0;
        Map<Integer, WireReader> tagged = in.taggedFields();
        WireReader supported = tagged.get(SUPPORTED_TAG);
        WireReader epoch = tagged.get(EPOCH_TAG);
        WireReader finalized = tagged.get(FINALIZED_TAG);
        return new ApiVersionsResponse(
                errorCode,
                apiKeys,
                throttleTimeMs,
                supported == null ? List.of() : supported.array(SupportedFeature::readFrom, version),
                epoch == null ? -1 : epoch.int64(),
                finalized == null ? List.of() : finalized.array(FinalizedFeature::readFrom, version));
    }

    /** The key is a number because brokers list APIs that we have no name for. */
    public record ApiVersion(short apiKey, short minVersion, short maxVersion) implements Struct {
        /** Every version that our messages can read and write. */
        public static ApiVersion of(ApiKey api) {
            return new ApiVersion(api.id(), api.minVersion(), api.maxVersion());
        }

        @Override
        public void writeTo(WireWriter out, short version) {
            out.int16(apiKey).int16(minVersion).int16(maxVersion).taggedFields();
        }

        static ApiVersion readFrom(WireReader in, short version) {
            ApiVersion range = new ApiVersion(in.int16(), in.int16(), in.int16());
            in.skipTaggedFields();
            return range;
        }
    }

    /** The levels of a feature that this broker could run. */
    public record SupportedFeature(String name, short minVersion, short maxVersion) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.string(name).int16(minVersion).int16(maxVersion).taggedFields();
        }

        static SupportedFeature readFrom(WireReader in, short version) {
            SupportedFeature feature = new SupportedFeature(in.string(), in.int16(), in.int16());
            in.skipTaggedFields();
            return feature;
        }
    }

    /** The level of a feature that the whole cluster runs. Here the maximum comes first. */
    public record FinalizedFeature(String name, short maxVersionLevel, short minVersionLevel) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.string(name).int16(maxVersionLevel).int16(minVersionLevel).taggedFields();
        }

        static FinalizedFeature readFrom(WireReader in, short version) {
            FinalizedFeature feature = new FinalizedFeature(in.string(), in.int16(), in.int16());
            in.skipTaggedFields();
            return feature;
        }
    }
}
