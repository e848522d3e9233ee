package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.ErrorCode;
import io.sluice.protocol.internal.wire.WireReader;
import io.sluice.protocol.internal.wire.WireWriter;
import java.util.List;

/** The mechanisms that the listener offers. */
public record SaslHandshakeResponse(ErrorCode errorCode, List<String> mechanisms) implements Response {
    @Override
    public void writeTo(WireWriter out, short version) {
        out.errorCode(errorCode);
        out.stringArray(mechanisms);
    }

    public static SaslHandshakeResponse readFrom(WireReader in, short version) {
        ErrorCode errorCode = in.errorCode();
        List<String> mechanisms = in.stringArray();
        return new SaslHandshakeResponse(errorCode, mechanisms);
    }
}
