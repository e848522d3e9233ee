package io.sluice.kafka;

import io.sluice.producer.SluiceException;
import io.sluice.producer.internal.accumulator.Refusal;
import io.sluice.producer.internal.pipeline.RecordApi;
import io.sluice.protocol.internal.record.RecordEncoder;
import java.util.Arrays;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/**
 * Apache's records, interceptors and serializers, as the core's send path uses them. The plug-ins work on the
 * application's own record, as they would in Apache's client.
 */
class ApacheRecords<K, V> implements RecordApi<ProducerRecord<K, V>, Callback, SentRecord> {
    private final Interceptors<K, V> interceptors;
    private final Serializer<K> keySerializer;
    private final Serializer<V> valueSerializer;
    private final ClusterListeners clusterListeners;
    private final OutcomeTranslator outcomes;

    ApacheRecords(ApachePlugins<K, V> plugins, ClusterListeners clusterListeners) {
        this.interceptors = plugins.interceptors();
        this.keySerializer = plugins.keySerializer();
        this.valueSerializer = plugins.valueSerializer();
        this.clusterListeners = clusterListeners;
        this.outcomes = new OutcomeTranslator(interceptors, clusterListeners);
    }

    /** For a subclass that works with the same plug-ins. */
    ApacheRecords(ApacheRecords<K, V> original) {
        this.interceptors = original.interceptors;
        this.keySerializer = original.keySerializer;
        this.valueSerializer = original.valueSerializer;
        this.clusterListeners = original.clusterListeners;
        this.outcomes = original.outcomes;
    }

    @Override
    public ProducerRecord<K, V> intercept(ProducerRecord<K, V> record) throws Refusal {
        if (interceptors.isEmpty()) return record;
        clusterListeners.announce();
        return interceptors.onSend(record);
    }

    @Override
    public String topic(ProducerRecord<K, V> record) {
        return record.topic();
    }

    @Override
    public int partition(ProducerRecord<K, V> record) {
        Integer partition = record.partition();
        return partition == null ? RecordMetadata.UNKNOWN_PARTITION : partition;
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
        clusterListeners.announce(); // the first send has just waited for the metadata that holds the cluster's id
        try {
            return keySerializer.serialize(record.topic(), record.headers(), record.key());
        } catch (ClassCastException thrown) {
            throw wrongType("key", keySerializer, record.key(), thrown);
        }
    }

    @Override
    public byte @Nullable [] serializeValue(ProducerRecord<K, V> record) {
        try {
            return valueSerializer.serialize(record.topic(), record.headers(), record.value());
        } catch (ClassCastException thrown) {
            throw wrongType("value", valueSerializer, record.value(), thrown);
        }
    }

    @Override
    public byte @Nullable [] encodeHeaders(ProducerRecord<K, V> record) {
        if (record.headers() instanceof RecordHeaders headers) headers.setReadOnly();
        Header[] all = record.headers().toArray(); // with none this is a shared array; an iterator would be allocated
        return all.length == 0 ? null : RecordEncoder.encodeHeaders(Arrays.asList(all), Header::key, Header::value);
    }

    @Override
    public SentRecord newPromise(
            ProducerRecord<K, V> record, int keyBytes, int valueBytes, @Nullable Callback callback) {
        Long timestamp = record.timestamp();
        return new SentRecord(
                outcomes,
                timestamp != null ? timestamp : System.currentTimeMillis(),
                keyBytes,
                valueBytes,
                outcomes.withInterceptors(callback, record.headers()));
    }

    @Override
    public void onNotAccepted(ProducerRecord<K, V> record, Exception failure) {
        interceptors.onAcknowledgement(
                new RecordMetadata(new TopicPartition(record.topic(), partition(record)), -1, -1, -1, -1, -1),
                failure instanceof SluiceException ? ApacheErrors.translate(failure) : failure,
                record.headers());
    }

    private static SerializationException wrongType(
            String part, Serializer<?> serializer, @Nullable Object data, ClassCastException thrown) {
        String type = data == null ? "null" : data.getClass().getName();
        return new SerializationException(
                "%s cannot serialize a %s of class %s; check %s.serializer"
                        .formatted(serializer.getClass().getName(), part, type, part),
                thrown);
    }
}
