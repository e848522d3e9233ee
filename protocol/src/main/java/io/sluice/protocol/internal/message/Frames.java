package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.MalformedMessageException;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Puts headers on messages and takes them off. An encoded frame begins with its length; a frame to read has already
 * lost it. Bytes after a message's last field are ignored, as Kafka ignores them.
 */
public final class Frames {
    /** The limit on all the array elements of one request. Each partition named is one. */
    public static final int MAX_REQUEST_ELEMENTS = 250_000;

    /** The same for a response. In metadata a partition with three replicas takes seven. */
    public static final int MAX_RESPONSE_ELEMENTS = 2_000_000;

    private static final short FALLBACK_VERSION = 0;

    private Frames() {}

    public static ByteBuffer[] request(
            Request<?> request, short version, int correlationId, @Nullable String clientId) {
        ApiKey api = request.apiKey();
        WireWriter out = beginFrame(api, version, ErrorCode.UNKNOWN_SERVER_ERROR.code());
        out.int16(api.id())
                .int16(version)
                .int32(correlationId)
                .classicNullableString(clientId)
                .taggedFields();
        request.writeTo(out, version);
        return endFrame(out);
    }

    /** Encodes the answer to the request that had this header. */
    public static ByteBuffer[] response(RequestHeader header, Response response) {
        return response(header, response, ErrorCode.UNKNOWN_SERVER_ERROR.code());
    }

    /** The same, with a code that has no name in the place of each {@link ErrorCode#UNKNOWN_SERVER_ERROR}. */
    public static ByteBuffer[] response(RequestHeader header, Response response, short unknownErrorCode) {
        // A client that spoke too new a version can be relied on to understand only the oldest.
        boolean fallback = response instanceof ApiVersionsResponse versions
                && versions.errorCode() == ErrorCode.UNSUPPORTED_VERSION;
        short version = fallback ? FALLBACK_VERSION : header.version();
        WireWriter out = beginFrame(header.apiKey(), version, unknownErrorCode);
        out.int32(header.correlationId());
        if (header.apiKey() != ApiKey.API_VERSIONS) out.taggedFields();
        response.writeTo(out, version);
        return endFrame(out);
    }

    /** Reads a header of any version, and leaves the frame at the body. */
    public static RequestHeader readRequestHeader(ByteBuffer frame) {
        WireReader in = new WireReader(frame, false, 0);
        short id = in.int16();
        ApiKey api = ApiKey.forId(id);
        if (api == null) throw new MalformedMessageException("API key " + id + " is not supported");
        RequestHeader header = new RequestHeader(api, in.int16(), in.int32(), in.nullableString());
        new WireReader(frame, api.isFlexible(header.version()), MAX_REQUEST_ELEMENTS).skipTaggedFields();
        return header;
    }

    /** Reads the body that follows a header. Record batches in the result are slices of the frame. */
    public static <Q> Q readRequest(RequestHeader header, ByteBuffer frame, Struct.Reader<Q> reader) {
        ApiKey api = header.apiKey();
        short version = header.version();
        if (!api.supports(version)) throw new MalformedMessageException(unsupported(api, version));
        return reader.readFrom(new WireReader(frame, api.isFlexible(version), MAX_REQUEST_ELEMENTS), version);
    }

    /** The correlation id of a response, read without moving the frame's position. */
    public static int correlationIdOf(ByteBuffer frame) {
        return new WireReader(frame.duplicate(), false, 0).int32();
    }

    /** Reads a whole response, header included, and checks that it answers this request. */
    public static <R extends Response> R readResponse(
            Request<R> request, short version, int correlationId, ByteBuffer frame) {
        int answered = new WireReader(frame, false, 0).int32();
        if (answered != correlationId) {
            throw new MalformedMessageException(
                    "Expected the response to request " + correlationId + ", not to " + answered);
        }
        ApiKey api = request.apiKey();
        short layout = api == ApiKey.API_VERSIONS && refusesVersion(frame) ? FALLBACK_VERSION : version;
        WireReader in = new WireReader(frame, api.isFlexible(layout), MAX_RESPONSE_ELEMENTS);
        // ApiVersions keeps the oldest header, since it must be readable before versions are agreed.
        if (api != ApiKey.API_VERSIONS) in.skipTaggedFields();
        return request.readResponse(in, layout);
    }

    /** An encoded frame as its receiver would get it: copied into one buffer, without the length. */
    public static ByteBuffer asReceived(ByteBuffer[] frame) {
        ByteBuffer whole = ByteBuffer.allocate(Integer.BYTES + frame[0].getInt(frame[0].position()));
        for (ByteBuffer part : frame) {
            whole.put(part.duplicate());
        }
        return whole.position(Integer.BYTES).slice();
    }

    private static boolean refusesVersion(ByteBuffer body) {
        return new WireReader(body.duplicate(), false, 0).errorCode() == ErrorCode.UNSUPPORTED_VERSION;
    }

    private static WireWriter beginFrame(ApiKey api, short version, short unknownErrorCode) {
        if (!api.supports(version)) throw new IllegalArgumentException(unsupported(api, version));
        return new WireWriter(api.isFlexible(version), unknownErrorCode).int32(0);
    }

    private static ByteBuffer[] endFrame(WireWriter out) {
        ByteBuffer[] frame = out.toBuffers();
        frame[0].putInt(0, out.size() - Integer.BYTES);
        return frame;
    }

    private static String unsupported(ApiKey api, short version) {
        return "%s has versions %d to %d, not %d".formatted(api, api.minVersion(), api.maxVersion(), version);
    }
}
