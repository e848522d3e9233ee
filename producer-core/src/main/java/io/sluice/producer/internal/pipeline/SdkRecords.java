package io.sluice.producer.internal.pipeline;

import io.sluice.producer.Callback;
import io.sluice.producer.Header;
import io.sluice.producer.ProducerInterceptor;
import io.sluice.producer.ProducerRecord;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.SerializationException;
import io.sluice.producer.Serializer;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.internal.accumulator.Admission;
import io.sluice.producer.internal.accumulator.Refusal;
import io.sluice.producer.internal.completion.RecordFuture;
import io.sluice.producer.internal.config.HeaderUse;
import io.sluice.producer.internal.network.Clock;
import io.sluice.producer.internal.routing.Routes;
import io.sluice.protocol.internal.record.RecordEncoder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The SDK's records, interceptors and serializers, as the {@link SendPath} uses them. */
final class SdkRecords<K, V> implements RecordApi<ProducerRecord<K, V>, Callback, RecordFuture> {
    private final @Nullable InterceptorChain<K, V> interceptors;
    private final Serializer<K> keys;
    private final Serializer<V> values;
    private final Admission admission;
    private final Clock clock;

    /** A record makes its headers when they are first asked for, so only serializers that may use them are given any. */
    private final boolean serializersUseHeaders;

    SdkRecords(
            List<ProducerInterceptor<K, V>> interceptors,
            Serializer<K> keys,
            Serializer<V> values,
            Admission admission,
            Clock clock) {
        this.interceptors = interceptors.isEmpty() ? null : new InterceptorChain<>(interceptors);
        this.keys = keys;
        this.values = values;
        this.admission = admission;
        this.clock = clock;
        this.serializersUseHeaders = HeaderUse.by(keys) || HeaderUse.by(values);
    }

    @Override
    public ProducerRecord<K, V> intercept(ProducerRecord<K, V> record) throws Refusal {
        if (interceptors == null) {
            return record;
        }
        admission.checkMaySend(); // a closed producer has closed its interceptors too
        return interceptors.onSend(record);
    }

    @Override
    public String topic(ProducerRecord<K, V> record) {
        return record.topic();
    }

    @Override
    public int partition(ProducerRecord<K, V> record) {
        Integer partition = record.partition();
        return partition == null ? Routes.ANY_PARTITION : partition;
    }

    @Override
    public @Nullable Object key(ProducerRecord<K, V> record) {
        return record.key();
    }

    @Override
    public @Nullable Object value(ProducerRecord<K, V> record) {
        return record.value();
    }

    @Override
    public byte @Nullable [] serializeKey(ProducerRecord<K, V> record) {
        try {
            return serializersUseHeaders
                    ? keys.serialize(record.topic(), record.headers(), record.key())
                    : keys.serialize(record.topic(), record.key());
        } catch (ClassCastException thrown) {
            throw wrongType("key", keys, thrown);
        }
    }

    @Override
    public byte @Nullable [] serializeValue(ProducerRecord<K, V> record) {
        try {
            return serializersUseHeaders
                    ? values.serialize(record.topic(), record.headers(), record.value())
                    : values.serialize(record.topic(), record.value());
        } catch (ClassCastException thrown) {
            throw wrongType("value", values, thrown);
        }
    }

    @Override
    public byte @Nullable [] encodeHeaders(ProducerRecord<K, V> record) {
        return record.hasHeaders() ? RecordEncoder.encodeHeaders(record.headers(), Header::key, Header::value) : null;
    }

    @Override
    public RecordFuture newPromise(
            ProducerRecord<K, V> record, int keyBytes, int valueBytes, @Nullable Callback callback) {
        Long timestamp = record.timestamp();
        return new RecordFuture(
                timestamp != null ? timestamp : clock.currentTimeMillis(),
                keyBytes,
                valueBytes,
                interceptors == null ? callback : interceptors.before(callback, record));
    }

    @Override
    public void onNotAccepted(ProducerRecord<K, V> record, Exception failure) {
        if (interceptors != null) {
            TopicPartition destination = new TopicPartition(record.topic(), partition(record));
            interceptors.before(null, record).onCompletion(new RecordMetadata(destination, -1, -1, -1, -1), failure);
        }
    }

    private static SerializationException wrongType(String part, Serializer<?> serializer, ClassCastException thrown) {
        return new SerializationException(
                "The record's %s is not of the type that %s.serializer (%s) takes"
                        .formatted(part, part, serializer.getClass().getName()),
                thrown);
    }
}
