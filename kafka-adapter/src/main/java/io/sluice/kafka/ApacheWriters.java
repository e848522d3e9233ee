package io.sluice.kafka;

import io.sluice.producer.DeliveryException;
import io.sluice.producer.RecordWriter;
import io.sluice.producer.WriteListener;
import io.sluice.producer.internal.pipeline.Engine;
import io.sluice.producer.internal.pipeline.FailureRules;
import io.sluice.producer.internal.writer.SendingWriter;
import io.sluice.producer.internal.writer.StockDecoder;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Opens a {@link SluiceProducer}'s writers: the core's own, unless plug-ins must be shown Apache's records. */
final class ApacheWriters {
    private ApacheWriters() {}

    static <K, V> RecordWriter open(
            String topic,
            WriteListener listener,
            Engine<?, ?> engine,
            ApachePlugins<K, V> plugins,
            ApacheRecords<K, V> records) {
        boolean intercepts = !plugins.interceptors().isEmpty();
        if (!intercepts && !plugins.hasPartitioner()) return engine.writers().open(topic, listener);

        ApacheDecoder<K> keys = ApacheDecoder.of(plugins.keySerializer());
        ApacheDecoder<V> values = ApacheDecoder.of(plugins.valueSerializer());
        if (keys == null || values == null) {
            if (intercepts) {
                throw StockDecoder.cannotShowInterceptors(plugins.keySerializer(), plugins.valueSerializer());
            }
            return engine.writers().open(topic, listener); // the partitioner is shown the arrays
        }
        var sendPath = engine.newSendPath(records, FailureRules.SDK); // a writer throws as the SDK's does
        return new SendingWriter(topic, listener, engine.writers(), (bytes, callback, mayWait) -> {
            ProducerRecord<K, V> record = new ProducerRecord<>(
                    topic,
                    bytes.partition(),
                    bytes.timestamp(),
                    keys.decode(topic, bytes.key()),
                    values.decode(topic, bytes.value()),
                    ApacheValues.of(bytes.headers()));
            return sendPath.write(record, inApachesTypes(callback), mayWait);
        });
    }

    private static Callback inApachesTypes(io.sluice.producer.Callback writer) {
        return (metadata, failure) -> writer.onCompletion(
                SluiceValues.of(metadata),
                failure == null
                        ? null
                        : ApacheErrors.find(DeliveryException.class, failure).orElseThrow());
    }
}
