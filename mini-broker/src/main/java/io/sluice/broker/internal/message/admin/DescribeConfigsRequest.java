package io.sluice.broker.internal.message.admin;

import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the settings of topics or brokers. */
public record DescribeConfigsRequest(List<Resource> resources, boolean includeSynonyms, boolean includeDocumentation)
        implements Request<DescribeConfigsResponse> {
    public static final byte TOPIC = 2;
    public static final byte BROKER = 4;

    @Override
    public void writeTo(WireWriter out, short version) {
        out.array(resources, version);
        out.bool(includeSynonyms);
        if (version >= 3) out.bool(includeDocumentation);
        out.taggedFields();
    }

    public static DescribeConfigsRequest readFrom(WireReader in, short version) {
        List<Resource> resources = in.array(Resource::readFrom, version);
        boolean includeSynonyms = in.bool();
        boolean includeDocumentation = version >= 3 && in.bool();
        in.skipTaggedFields();
        return new DescribeConfigsRequest(resources, includeSynonyms, includeDocumentation);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.DESCRIBE_CONFIGS;
    }

    @Override
    public DescribeConfigsResponse readResponse(WireReader in, short version) {
        return DescribeConfigsResponse.readFrom(in, version);
    }

    /** Null keys means all of them. */
    public record Resource(
            byte resourceType,
            String resourceName,
            @Nullable List<String> configurationKeys) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.int8(resourceType);
            out.string(resourceName);
            out.nullableStringArray(configurationKeys);
            out.taggedFields();
        }

        static Resource readFrom(WireReader in, short version) {
            byte resourceType = in.int8();
            String resourceName = in.string();
            List<String> configurationKeys = in.nullableStringArray();
            in.skipTaggedFields();
            return new Resource(resourceType, resourceName, configurationKeys);
        }
    }
}
