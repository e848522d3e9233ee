package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.wire.ErrorCode.ILLEGAL_SASL_STATE;
import static io.sluice.protocol.internal.wire.ErrorCode.NONE;
import static io.sluice.protocol.internal.wire.ErrorCode.UNSUPPORTED_VERSION;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.SaslHandshakeRequest;
import io.sluice.protocol.internal.message.SaslHandshakeResponse;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.List;

/** Not modelled: GSSAPI, and version 0 with its bare tokens, which is listed only because librdkafka looks for it. */
record SaslHandshakeHandler(SaslHandshakeRequest request, RequestContext context) implements ImmediateHandler {
    @Override
    public Response answer() {
        if (context.version() == 0) throw new Refusal(UNSUPPORTED_VERSION);
        context.login().handshake(request.mechanism());
        return refuse(NONE);
    }

    @Override
    public Response refuse(ErrorCode error) {
        return new SaslHandshakeResponse(
                error,
                error == ILLEGAL_SASL_STATE
                        ? List.of()
                        : context.services().access().mechanisms());
    }

    @Override
    public boolean endsConnection(Response response) {
        return ((SaslHandshakeResponse) response).errorCode() != NONE
                && !context.login().isAdmitted();
    }
}
