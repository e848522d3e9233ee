package io.sluice.producer.internal.pipeline;

import io.sluice.producer.ProducerRecord;
import io.sluice.producer.Serializer;
import io.sluice.producer.internal.config.HeaderUse;
import io.sluice.producer.internal.config.Plugins;
import org.jspecify.annotations.Nullable;

/** A producer's key and value serializers. A record's headers are made only for those that may use them. */
final class SerializerPair<K, V> {
    private final Serializer<K> keys;
    private final Serializer<V> values;
    private final boolean useHeaders;

    SerializerPair(Plugins<K, V> plugins) {
        this.keys = plugins.keySerializer();
        this.values = plugins.valueSerializer();
        this.useHeaders = HeaderUse.by(keys) || HeaderUse.by(values);
    }

    byte @Nullable [] keyOf(ProducerRecord<K, V> record) {
        return useHeaders
                ? keys.serialize(record.topic(), record.headers(), record.key())
                : keys.serialize(record.topic(), record.key());
    }

    byte @Nullable [] valueOf(ProducerRecord<K, V> record) {
        return useHeaders
                ? values.serialize(record.topic(), record.headers(), record.value())
                : values.serialize(record.topic(), record.value());
    }

    @Override
    public String toString() {
        return "key.serializer (" + keys.getClass().getName() + ") or value.serializer ("
                + values.getClass().getName() + ")";
    }
}
