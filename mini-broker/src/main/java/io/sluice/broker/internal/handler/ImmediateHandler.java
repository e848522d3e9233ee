package io.sluice.broker.internal.handler;

import io.sluice.protocol.internal.message.Response;
import java.util.function.Consumer;

/** A handler that never has to wait. */
interface ImmediateHandler extends Handler {
    Response answer();

    @Override
    default void handle(Consumer<Response> reply) {
        reply.accept(answer());
    }
}
