package io.sluice.broker.internal.message.admin;

import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Changes the named settings and leaves the others. */
public record IncrementalAlterConfigsRequest(List<Resource> resources, boolean validateOnly)
        implements Request<IncrementalAlterConfigsResponse> {
    public static final byte SET = 0;
    public static final byte DELETE = 1;
    public static final byte APPEND = 2;
    public static final byte SUBTRACT = 3;

    @Override
    public void writeTo(WireWriter out, short version) {
        out.array(resources, version);
        out.bool(validateOnly);
        out.taggedFields();
    }

    public static IncrementalAlterConfigsRequest readFrom(WireReader in, short version) {
        List<Resource> resources = in.array(Resource::readFrom, version);
        boolean validateOnly = in.bool();
        in.skipTaggedFields();
        return new IncrementalAlterConfigsRequest(resources, validateOnly);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.INCREMENTAL_ALTER_CONFIGS;
    }

    @Override
    public IncrementalAlterConfigsResponse readResponse(WireReader in, short version) {
        return IncrementalAlterConfigsResponse.readFrom(in, version);
    }

    public record Resource(byte resourceType, String resourceName, List<Config> configs) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.int8(resourceType);
            out.string(resourceName);
            out.array(configs, version);
            out.taggedFields();
        }

        static Resource readFrom(WireReader in, short version) {
            byte resourceType = in.int8();
            String resourceName = in.string();
            List<Config> configs = in.array(Config::readFrom, version);
            in.skipTaggedFields();
            return new Resource(resourceType, resourceName, configs);
        }
    }

    public record Config(
            String name, byte configOperation, @Nullable String value) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.string(name);
            out.int8(configOperation);
            out.nullableString(value);
            out.taggedFields();
        }

        static Config readFrom(WireReader in, short version) {
            String name = in.string();
            byte configOperation = in.int8();
            String value = in.nullableString();
            in.skipTaggedFields();
            return new Config(name, configOperation, value);
        }
    }
}
