package io.sluice.kafka;

import io.sluice.producer.Headers;
import io.sluice.producer.ProducerInterceptor;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.SluiceException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Gives one of Apache's interceptors a place among the SDK's, with Apache's rule: one that throws is passed over. */
final class ApacheInterceptorBridge<K, V> implements ProducerInterceptor<K, V> {
    private final org.apache.kafka.clients.producer.ProducerInterceptor<K, V> interceptor;
    private final Interceptors<K, V> byApachesRule;

    ApacheInterceptorBridge(org.apache.kafka.clients.producer.ProducerInterceptor<K, V> interceptor) {
        this.interceptor = interceptor;
        this.byApachesRule = new Interceptors<>(List.of(interceptor));
    }

    @Override
    public void configure(Map<String, ?> configs) {
        interceptor.configure(configs);
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // the same object back means that only its headers can have changed
    public ProducerRecord<K, V> onSend(ProducerRecord<K, V> record) {
        var given = ApacheValues.of(record);
        Header[] before = given.headers().toArray();
        var result = Interceptors.onSend(interceptor, given);
        if (result != given) return SluiceValues.of(result, result.key(), result.value());
        SluiceValues.writeBack(before, given.headers(), record.headers());
        return record;
    }

    @Override
    public void onAcknowledgement(RecordMetadata metadata, @Nullable Exception failure, Headers headers) {
        byApachesRule.onAcknowledgement(
                ApacheValues.of(metadata),
                failure instanceof SluiceException ? ApacheErrors.translate(failure) : failure,
                ApacheValues.of(headers));
    }

    @Override
    public void close() {
        interceptor.close();
    }
}
