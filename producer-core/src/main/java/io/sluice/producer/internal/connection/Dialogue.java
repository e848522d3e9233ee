package io.sluice.producer.internal.connection;

import io.sluice.protocol.internal.message.Request;
import io.sluice.protocol.internal.message.Response;
import java.util.concurrent.Callable;
import java.util.function.ObjLongConsumer;

/**
 * What the steps of setting up a {@link LinkSession} are written in. Each move has a deadline, and goes on with its result
 * and the time. If it fails the session breaks, and nothing goes on.
 */
interface Dialogue {
    <R extends Response> void ask(Request<R> request, short version, ObjLongConsumer<R> then, long nowNanos);

    <T> void offload(Callable<T> work, ObjLongConsumer<T> then, long nowNanos);

    void fail(Throwable cause, long nowNanos);
}
