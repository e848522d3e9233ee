package io.sluice.kafka;

import io.sluice.producer.DeliveryException;
import io.sluice.producer.internal.accumulator.Refusal;
import io.sluice.producer.internal.pipeline.InterceptorChain;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** Gives one of Sluice's interceptors a place among Apache's, with Sluice's rule: it may refuse, and fails closed. */
final class SluiceInterceptorBridge<K, V> implements ProducerInterceptor<K, V> {
    private final io.sluice.producer.ProducerInterceptor<K, V> interceptor;

    SluiceInterceptorBridge(io.sluice.producer.ProducerInterceptor<K, V> interceptor) {
        this.interceptor = interceptor;
    }

    @Override
    public void configure(Map<String, ?> configs) {
        interceptor.configure(configs);
    }

    /** This form cannot refuse a record, so {@link Interceptors} calls {@link #onSendOrRefuse} instead. */
    @Override
    public ProducerRecord<K, V> onSend(ProducerRecord<K, V> record) {
        throw new UnsupportedOperationException("Call onSendOrRefuse");
    }

    @SuppressWarnings("ReferenceEquality") // the same object back means that only its headers can have changed
    ProducerRecord<K, V> onSendOrRefuse(ProducerRecord<K, V> record) throws Refusal {
        io.sluice.producer.ProducerRecord<K, V> given = SluiceValues.of(record, record.key(), record.value());
        io.sluice.producer.ProducerRecord<K, V> result = InterceptorChain.onSend(interceptor, given);
        if (result == given && writeBack(ApacheValues.of(result.headers()), record.headers())) return record;
        return ApacheValues.of(result);
    }

    @Override
    public void onAcknowledgement(RecordMetadata metadata, @Nullable Exception failure) {
        onAcknowledgement(metadata, failure, new RecordHeaders());
    }

    @Override
    public void onAcknowledgement(RecordMetadata metadata, @Nullable Exception failure, Headers headers) {
        io.sluice.producer.Headers copy = new io.sluice.producer.RecordHeaders();
        headers.forEach(header -> copy.add(header.key(), header.value()));
        Exception original = failure == null
                ? null
                : ApacheErrors.find(DeliveryException.class, failure)
                        .map(Exception.class::cast)
                        .orElse(failure);
        interceptor.onAcknowledgement(SluiceValues.of(metadata), original, copy);
    }

    @Override
    public void close() {
        interceptor.close();
    }

    /** Changes to the application's own record must outlast the send, so that a stamped id is kept on a resend. */
    private static boolean writeBack(Headers changed, Headers original) {
        if (changed.equals(original)) return true;
        try {
            for (Header header : original.toArray()) original.remove(header.key());
            changed.forEach(original::add);
            return true;
        } catch (IllegalStateException readOnlySinceItWasSent) {
            return false;
        }
    }
}
