package io.sluice.broker.internal.handler;

import static io.sluice.protocol.internal.wire.ErrorCode.NONE;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.message.SaslAuthenticateRequest;
import io.sluice.protocol.internal.message.SaslAuthenticateResponse;
import io.sluice.protocol.internal.wire.ErrorCode;

/** Not modelled: delegation tokens, and the delay with which Kafka answers a failed login. */
record SaslAuthenticateHandler(SaslAuthenticateRequest request, RequestContext context) implements ImmediateHandler {
    @Override
    public Response answer() {
        try {
            byte[] answer = context.login().respond(request.authBytes());
            return new SaslAuthenticateResponse(
                    NONE, null, answer, context.login().lifetimeMillis());
        } catch (Refusal refusal) {
            return new SaslAuthenticateResponse(refusal.error(), refusal.reason(), new byte[0], 0);
        }
    }

    @Override
    public Response refuse(ErrorCode error) {
        return new SaslAuthenticateResponse(error, null, new byte[0], 0);
    }

    @Override
    public boolean endsConnection(Response response) {
        return ((SaslAuthenticateResponse) response).errorCode() != NONE
                && !context.login().isAdmitted();
    }
}
