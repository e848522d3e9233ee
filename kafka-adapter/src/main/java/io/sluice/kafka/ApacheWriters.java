package io.sluice.kafka;

import io.sluice.producer.Callback;
import io.sluice.producer.Reason;
import io.sluice.producer.RecordMetadata;
import io.sluice.producer.RecordWriter;
import io.sluice.producer.TopicPartition;
import io.sluice.producer.WriteListener;
import io.sluice.producer.internal.completion.RetainingCallback;
import io.sluice.producer.internal.pipeline.Writers;
import io.sluice.producer.internal.writer.SendingWriter;
import java.util.Objects;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Makes a {@link SluiceProducer}'s writers: the core's own, unless it has plug-ins that are owed Apache's records. */
final class ApacheWriters<K, V> {
    private final Writers<?, ?> core;
    private final Interceptors<K, V> interceptors;
    private final @Nullable PartitionerBridge partitioner;
    private final ApachePlugins<K, V> plugins;
    private final ClusterListeners clusterListeners;
    private final OutcomeTranslator outcomes;

    ApacheWriters(Writers<?, ?> core, ApachePlugins<K, V> plugins, ClusterListeners clusterListeners) {
        this.core = core;
        this.interceptors = plugins.interceptors();
        this.partitioner = plugins.partitioner();
        this.plugins = plugins;
        this.clusterListeners = clusterListeners;
        this.outcomes = new OutcomeTranslator(interceptors, clusterListeners);
    }

    RecordWriter open(String topic, WriteListener listener) {
        if (interceptors.isEmpty() && partitioner == null) return core.open(topic, listener);

        ApacheDecoder<K> keys = ApacheDecoder.of(plugins.keySerializer());
        ApacheDecoder<V> values = ApacheDecoder.of(plugins.valueSerializer());
        if (keys != null && values != null) {
            return new SendingWriter(topic, listener, core, (bytes, callback, mayWait) -> {
                ProducerRecord<K, V> record = new ProducerRecord<>(
                        topic,
                        bytes.partition(),
                        bytes.timestamp(),
                        keys.decode(topic, bytes.key()),
                        values.decode(topic, bytes.value()),
                        ApacheValues.of(bytes.headers()));
                return send(record, callback, mayWait);
            });
        }
        if (interceptors.isEmpty()) return core.open(topic, listener);
        throw new IllegalStateException("This producer's interceptors take the objects of "
                + plugins.keySerializer().getClass().getName() + " and "
                + plugins.valueSerializer().getClass().getName()
                + ", which cannot be rebuilt from a writer's bytes. They are never bypassed, so use send(), or a producer"
                + " with stock serializers");
    }

    /** However it ends, the interceptors hear of it once. */
    private boolean send(ProducerRecord<K, V> original, Callback callback, boolean mayWait) {
        clusterListeners.announce();
        ProducerRecord<K, V> record = original;
        try {
            try {
                record = interceptors.onSend(original);
            } catch (SluiceInterceptorBridge.Refusal refusal) {
                core.refuse(SluiceValues.of(record, null, null), new Told(record.headers(), callback), refusal.failure);
                return true;
            }
            if (offer(record, callback, mayWait)) return true;
        } catch (RuntimeException thrown) {
            tellInterceptors(record, thrown);
            throw thrown;
        }
        String explanation = "it was handed back to the application, which may try it again";
        tellInterceptors(record, EarlyFailures.unsent(record, Reason.BUFFER_FULL, explanation, null, null));
        return false;
    }

    private boolean offer(ProducerRecord<K, V> record, Callback callback, boolean mayWait) {
        byte[] key = plugins.keySerializer().serialize(record.topic(), record.headers(), record.key());
        byte[] value = plugins.valueSerializer().serialize(record.topic(), record.headers(), record.value());
        if (partitioner != null) partitioner.nowSending(record);
        try {
            return core.offerBytes(SluiceValues.of(record, key, value), new Told(record.headers(), callback), mayWait);
        } finally {
            if (partitioner != null) partitioner.nowSending(null);
        }
    }

    private void tellInterceptors(ProducerRecord<K, V> record, Exception failure) {
        var partition = new TopicPartition(record.topic(), Objects.requireNonNullElse(record.partition(), -1));
        outcomes.tell(
                outcomes.withInterceptors(null, record.headers()),
                new RecordMetadata(partition, -1, -1, -1, -1),
                failure);
    }

    /** Tells the interceptors in Apache's types, and then the writer in Sluice's. */
    private final class Told extends RetainingCallback {
        private final org.apache.kafka.clients.producer.@Nullable Callback interceptors;
        private final Callback writer;

        Told(Headers headers, Callback writer) {
            this.interceptors = outcomes.withInterceptors(null, headers);
            this.writer = writer;
        }

        @Override
        protected int retainedBytes() {
            return OutcomeTranslator.bytesRetainedBy(interceptors);
        }

        @Override
        public void onCompletion(RecordMetadata metadata, @Nullable Exception failure) {
            try {
                outcomes.tell(interceptors, metadata, failure);
            } finally {
                writer.onCompletion(metadata, failure); // its flush waits for this
            }
        }
    }
}
