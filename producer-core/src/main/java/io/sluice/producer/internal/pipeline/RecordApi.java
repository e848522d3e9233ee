package io.sluice.producer.internal.pipeline;

import io.sluice.producer.internal.accumulator.Refusal;
import io.sluice.producer.internal.completion.RecordPromise;
import org.jspecify.annotations.Nullable;

/**
 * How the {@link SendPath} reads one client API's records and calls its plug-ins. There is one for the SDK's types and
 * one for Apache's, so that no record is copied from one type into the other.
 *
 * @param <R> the record
 * @param <C> the callback
 * @param <P> the future that {@code send} returns
 */
public interface RecordApi<R, C, P extends RecordPromise> {
    /** Returns the record that the interceptors make of this one. */
    R intercept(R record) throws Refusal;

    String topic(R record);

    /** The requested partition, or -1 if the producer is to choose. */
    int partition(R record);

    @Nullable
    Object key(R record);

    @Nullable
    Object value(R record);

    byte @Nullable [] serializeKey(R record);

    byte @Nullable [] serializeValue(R record);

    /** Returns the headers in their wire format, or null if there are none. */
    byte @Nullable [] encodeHeaders(R record);

    /** Makes the future, which tells the outcome to the interceptors and then to the callback. A null's size is -1. */
    P newPromise(R record, int keyBytes, int valueBytes, @Nullable C callback);

    /** Tells the interceptors about a record that was thrown back or handed back. Its callback is not called. */
    void onNotAccepted(R record, Exception failure);
}
