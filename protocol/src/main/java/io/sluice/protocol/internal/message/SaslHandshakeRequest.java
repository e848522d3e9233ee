package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;

/** Chooses a mechanism. After version 0 bare tokens follow; after version 1, SaslAuthenticate requests. */
public record SaslHandshakeRequest(String mechanism) implements Request<SaslHandshakeResponse> {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.string(mechanism);
    }

    public static SaslHandshakeRequest readFrom(WireReader in, short version) {
        String mechanism = in.string();
        return new SaslHandshakeRequest(mechanism);
    }

    @Override
    public ApiKey apiKey() {
        return ApiKey.SASL_HANDSHAKE;
    }

    @Override
    public SaslHandshakeResponse readResponse(WireReader in, short version) {
        return SaslHandshakeResponse.readFrom(in, version);
    }
}
