package io.sluice.producer.internal.connection;

/**
 * What becomes of one request, told on the Sender thread and never from inside {@link BrokerConnection#send}.
 *
 * <p>A request that expects a response ends in exactly one of {@link #onResponse} and {@link #onFailure}. One that
 * expects none ends in exactly one of {@link #onWritten} and {@link #onFailure}. Any of the three means that the
 * connection has let go of the request's buffers.
 */
public interface ResponseHandler<R> {
    /** The whole frame has been written. Comes before any response. */
    default void onWritten(long nowNanos) {}

    void onResponse(R response, long nowNanos);

    /** The connection closed. Unless {@code anyByteSent}, the broker cannot have seen the request. */
    void onFailure(ConnectionFailure cause, boolean anyByteSent, long nowNanos);
}
