package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;

/** The body of a request, which knows how to read its answer. */
public interface Request<R extends Response> extends Struct {
    ApiKey apiKey();

    R readResponse(WireReader in, short version);

    /** The version to send, given the newest that both sides know. It is lower if this request lacks what that one needs. */
    default short usableVersion(short newest) {
        return newest;
    }
}
