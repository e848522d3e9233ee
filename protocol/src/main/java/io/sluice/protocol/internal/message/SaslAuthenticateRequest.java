package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;

/** Carries the client's next SASL token. */
@SuppressWarnings("ArrayRecordComponent") // Opaque bytes, passed on and never compared.
public record SaslAuthenticateRequest(byte[] authBytes) implements Request<SaslAuthenticateResponse> {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.bytes(authBytes);
        out.taggedFields();
    }

    public static SaslAuthenticateRequest readFrom(WireReader in, short version) {
        byte[] authBytes = in.bytes();
        in.skipTaggedFields();
        return new SaslAuthenticateRequest(authBytes);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.SASL_AUTHENTICATE;
    }

    @Override
    public SaslAuthenticateResponse readResponse(WireReader in, short version) {
        return SaslAuthenticateResponse.readFrom(in, version);
    }
}
