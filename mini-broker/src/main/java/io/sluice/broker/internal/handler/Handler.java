package io.sluice.broker.internal.handler;

import io.sluice.broker.internal.base.Refusal;
import io.sluice.broker.internal.fault.Target;
import io.sluice.protocol.internal.message.Response;
import io.sluice.protocol.internal.wire.ErrorCode;
import java.util.function.Consumer;

/** Carries out one request of one API. */
public interface Handler {
    /** Replies once, now or later; or throws a {@link Refusal} of the whole request. */
    void handle(Consumer<Response> reply);

    /** The response that reports an error for everything in the request. */
    Response refuse(ErrorCode error);

    /** The response that reports an error although the request was carried out. */
    default Response failAfterApplying(Response truth, Target target, ErrorCode error) {
        return refuse(error);
    }

    /** Whether the request names the topic at which a fault is aimed. */
    default boolean namesTarget(Target target) {
        return false;
    }

    /** Whether the response is sent at all. */
    default boolean isAnswered() {
        return true;
    }

    default boolean endsConnection(Response response) {
        return false;
    }
}
