package io.sluice.producer;

import org.jspecify.annotations.Nullable;

/**
 * Sees each record before it is serialized, and again when it has its outcome. Interceptors run in the order in which
 * they are listed, each given the result of the one before. Several threads may call one at once.
 *
 * @param <K> the key's type
 * @param <V> the value's type
 */
public interface ProducerInterceptor<K, V> extends Configurable, AutoCloseable {
    /**
     * Runs on the sending thread. If it throws, the record fails and nothing is sent.
     *
     * @return the record to send, or null to refuse it, which fails it as not written
     */
    @Nullable
    ProducerRecord<K, V> onSend(ProducerRecord<K, V> record);

    /** Runs before the record's callback. The exception is null if the record was acknowledged. */
    default void onAcknowledgement(RecordMetadata metadata, @Nullable Exception exception) {}

    /** Override this form instead to see the record's headers too; the producer then keeps them until the outcome. */
    default void onAcknowledgement(RecordMetadata metadata, @Nullable Exception exception, Headers headers) {
        onAcknowledgement(metadata, exception);
    }

    @Override
    default void close() {}
}
