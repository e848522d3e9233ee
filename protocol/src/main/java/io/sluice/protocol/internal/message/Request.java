package io.sluice.protocol.internal.message;

import io.sluice.protocol.internal.wire.ApiKey;
import io.sluice.protocol.internal.wire.Struct;
import io.sluice.protocol.internal.wire.WireReader;

/** The body of a request, which knows how to read its answer. */
public interface Request<R extends Response> extends Struct {
    ApiKey apiKey();

    R readResponse(WireReader in, short version);
}
