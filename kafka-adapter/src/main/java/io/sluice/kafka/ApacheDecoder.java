package io.sluice.kafka;

import static io.sluice.producer.internal.config.Plugins.instantiate;

import io.sluice.producer.SerializationException;
import io.sluice.producer.internal.config.Plugins;
import io.sluice.producer.internal.writer.StockDecoder;
import java.util.Arrays;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/** Turns a writer's bytes back into the key or value that one of Apache's stock serializers makes them from. */
final class ApacheDecoder<T> {
    private final Serializer<T> serializer;
    private final StockDecoder<T> decoder;

    private ApacheDecoder(Serializer<T> serializer, StockDecoder<T> decoder) {
        this.serializer = serializer;
        this.decoder = decoder;
    }

    /** Null for any other serializer. */
    @SuppressWarnings("unchecked") // Sluice's serializer of the same name takes the same type
    static <T> @Nullable ApacheDecoder<T> of(Serializer<T> serializer) {
        Class<?> twin = Plugins.stockFor(serializer.getClass().getName());
        if (twin == null) return null;
        return new ApacheDecoder<>(
                serializer, new StockDecoder<T>(instantiate("serializer", twin, io.sluice.producer.Serializer.class)));
    }

    @Nullable
    T decode(String topic, byte @Nullable [] bytes) {
        T decoded = decoder.decode(topic, bytes);
        if (!Arrays.equals(bytes, serializer.serialize(topic, decoded))) {
            throw new SerializationException(serializer.getClass().getName()
                    + " would change these bytes, as it does when its encoding is not UTF-8, so the producer's plug-ins"
                    + " cannot be shown the record; write it through a producer with ByteArraySerializer");
        }
        return decoded;
    }
}
