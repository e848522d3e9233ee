package io.sluice.kafka;

import io.sluice.producer.Headers;
import java.util.Map;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/** Lets the SDK call one of Apache's serializers. */
final class SerializerBridge<T> implements io.sluice.producer.Serializer<T> {
    private final Serializer<T> serializer;

    SerializerBridge(Serializer<T> serializer) {
        this.serializer = serializer;
    }

    @Override
    public void configure(Map<String, ?> configs, boolean isKey) {
        serializer.configure(configs, isKey);
    }

    @Override
    public byte @Nullable [] serialize(String topic, @Nullable T data) {
        return serializer.serialize(topic, data);
    }

    @Override
    public byte @Nullable [] serialize(String topic, Headers headers, @Nullable T data) {
        RecordHeaders copy = ApacheValues.of(headers);
        Header[] before = copy.toArray();
        byte[] bytes = serializer.serialize(topic, copy, data);
        SluiceValues.writeBack(before, copy, headers);
        return bytes;
    }

    @Override
    public void close() {
        serializer.close();
    }
}
