package io.sluice.producer.interceptors;

import io.sluice.producer.ProducerInterceptor;
import io.sluice.producer.ProducerRecord;
import java.util.Objects;
import java.util.function.UnaryOperator;

/**
 * Replaces each record's value with a function of it. Tombstones pass untouched. If the function throws or returns
 * null the record fails, so that neither the original value nor an accidental tombstone is sent.
 *
 * @param <K> the key's type
 * @param <V> the value's type
 */
public final class TransformInterceptor<K, V> implements ProducerInterceptor<K, V> {
    private final UnaryOperator<V> transform;

    public TransformInterceptor(UnaryOperator<V> transform) {
        this.transform = Objects.requireNonNull(transform, "transform");
    }

    @Override
    public ProducerRecord<K, V> onSend(ProducerRecord<K, V> record) {
        V value = record.value();
        if (value == null) return record;
        V replacement = Objects.requireNonNull(
                transform.apply(value), "The transform returned null, which would delete the key; return a value");
        return new ProducerRecord<>(
                record.topic(),
                record.partition(),
                record.timestamp(),
                record.key(),
                replacement,
                record.hasHeaders() ? record.headers() : null);
    }
}
