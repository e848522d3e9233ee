package io.sluice.broker.internal.message.admin;

import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The settings, each with where its value comes from. */
public record DescribeConfigsResponse(int throttleTimeMs, List<Result> results) implements Response {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.int32(throttleTimeMs);
        out.array(results, version);
        out.taggedFields();
    }

    public static DescribeConfigsResponse readFrom(WireReader in, short version) {
        int throttleTimeMs = in.int32();
        List<Result> results = in.array(Result::readFrom, version);
        in.skipTaggedFields();
        return new DescribeConfigsResponse(throttleTimeMs, results);
    }

    public record Result(
            ErrorCode errorCode,
            @Nullable String errorMessage,
            byte resourceType,
            String resourceName,
            List<Config> configs)
            implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.errorCode(errorCode);
            out.nullableString(errorMessage);
            out.int8(resourceType);
            out.string(resourceName);
            out.array(configs, version);
            out.taggedFields();
        }

        static Result readFrom(WireReader in, short version) {
            ErrorCode errorCode = in.errorCode();
            String errorMessage = in.nullableString();
            byte resourceType = in.int8();
            String resourceName = in.string();
            List<Config> configs = in.array(Config::readFrom, version);
            in.skipTaggedFields();
            return new Result(errorCode, errorMessage, resourceType, resourceName, configs);
        }
    }

    public record Config(
            String name,
            @Nullable String value,
            boolean readOnly,
            byte configSource,
            boolean isSensitive,
            List<Synonym> synonyms,
            byte configType,
            @Nullable String documentation)
            implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.string(name);
            out.nullableString(value);
            out.bool(readOnly);
            out.int8(configSource);
            out.bool(isSensitive);
            out.array(synonyms, version);
            if (version >= 3) out.int8(configType);
            if (version >= 3) out.nullableString(documentation);
            out.taggedFields();
        }

        static Config readFrom(WireReader in, short version) {
            String name = in.string();
            String value = in.nullableString();
            boolean readOnly = in.bool();
            byte configSource = in.int8();
            boolean isSensitive = in.bool();
            List<Synonym> synonyms = in.array(Synonym::readFrom, version);
            byte configType = version >= 3 ? in.int8() : 0;
            String documentation = version >= 3 ? in.nullableString() : null;
            in.skipTaggedFields();
            return new Config(name, value, readOnly, configSource, isSensitive, synonyms, configType, documentation);
        }
    }

    public record Synonym(String name, @Nullable String value, byte source) implements Struct {
        @Override
        public void writeTo(WireWriter out, short version) {
            out.string(name);
            out.nullableString(value);
            out.int8(source);
            out.taggedFields();
        }

        static Synonym readFrom(WireReader in, short version) {
            String name = in.string();
            String value = in.nullableString();
            byte source = in.int8();
            in.skipTaggedFields();
            return new Synonym(name, value, source);
        }
    }
}
