package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import org.jspecify.annotations.Nullable;

/** The server's next token. A positive lifetime asks for re-authentication (KIP-368). */
@SuppressWarnings("ArrayRecordComponent") // Opaque bytes, passed on and never compared.
public record SaslAuthenticateResponse(
        ErrorCode errorCode, @Nullable String errorMessage, byte[] authBytes, long sessionLifetimeMs)
        implements Response {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.errorCode(errorCode);
        out.nullableString(errorMessage);
        out.bytes(authBytes);
        if (version >= 1) out.int64(sessionLifetimeMs);
        out.taggedFields();
    }

    public static SaslAuthenticateResponse readFrom(WireReader in, short version) {
        ErrorCode errorCode = in.errorCode();
        String errorMessage = in.nullableString();
        byte[] authBytes = in.bytes();
        long sessionLifetimeMs = version >= 1 ? in.int64() : 0;
        in.skipTaggedFields();
        return new SaslAuthenticateResponse(errorCode, errorMessage, authBytes, sessionLifetimeMs);
    }
}
