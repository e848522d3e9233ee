package io.sluice.producer.interceptors;

import io.sluice.producer.ProducerInterceptor;
import io.sluice.producer.ProducerRecord;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Lets through only the records that a predicate accepts. The others are not dropped silently: each fails, as not
 * written, through its callback and future.
 *
 * @param <K> the key's type
 * @param <V> the value's type
 */
public final class FilterInterceptor<K, V> implements ProducerInterceptor<K, V> {
    private final Predicate<? super ProducerRecord<K, V>> accepts;

    public FilterInterceptor(Predicate<? super ProducerRecord<K, V>> accepts) {
        this.accepts = Objects.requireNonNull(accepts, "accepts");
    }

    @Override
    public @Nullable ProducerRecord<K, V> onSend(ProducerRecord<K, V> record) {
        return accepts.test(record) ? record : null;
    }
}
