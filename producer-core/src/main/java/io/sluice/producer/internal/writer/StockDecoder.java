package io.sluice.producer.internal.writer;

import io.sluice.producer.BooleanSerializer;
import io.sluice.producer.ByteArraySerializer;
import io.sluice.producer.ByteBufferSerializer;
import io.sluice.producer.DoubleSerializer;
import io.sluice.producer.FloatSerializer;
import io.sluice.producer.IntegerSerializer;
import io.sluice.producer.LongSerializer;
import io.sluice.producer.SerializationException;
import io.sluice.producer.Serializer;
import io.sluice.producer.ShortSerializer;
import io.sluice.producer.StringSerializer;
import io.sluice.producer.UUIDSerializer;
import io.sluice.producer.VoidSerializer;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Turns a writer's bytes back into the keys or values that a producer's plug-ins expect. That can be done only for the
 * stock serializers. An interceptor that was handed bytes in place of its type might let them pass unmasked.
 */
public final class StockDecoder<T> {
    private static final Map<Class<?>, Function<byte[], Object>> BY_SERIALIZER = Map.of(
            ByteArraySerializer.class, bytes -> bytes,
            ByteBufferSerializer.class, ByteBuffer::wrap,
            StringSerializer.class, bytes -> new String(bytes, StandardCharsets.UTF_8),
            UUIDSerializer.class, bytes -> UUID.fromString(new String(bytes, StandardCharsets.UTF_8)),
            BooleanSerializer.class, bytes -> ByteBuffer.wrap(bytes).get() != 0,
            ShortSerializer.class, bytes -> ByteBuffer.wrap(bytes).getShort(),
            IntegerSerializer.class, bytes -> ByteBuffer.wrap(bytes).getInt(),
            LongSerializer.class, bytes -> ByteBuffer.wrap(bytes).getLong(),
            FloatSerializer.class, bytes -> ByteBuffer.wrap(bytes).getFloat(),
            DoubleSerializer.class, bytes -> ByteBuffer.wrap(bytes).getDouble());

    private final Serializer<T> serializer;

    /** The serializer must be one that {@link #canDecode}. */
    public StockDecoder(Serializer<T> serializer) {
        this.serializer = serializer;
    }

    public static boolean canDecode(Serializer<?> serializer) {
        return serializer instanceof VoidSerializer || BY_SERIALIZER.containsKey(serializer.getClass());
    }

    /** What opening a writer throws if the producer has interceptors, and a serializer that is not a stock one. */
    public static IllegalStateException cannotShowInterceptors(Object keySerializer, Object valueSerializer) {
        return new IllegalStateException("This producer's interceptors take the objects of "
                + keySerializer.getClass().getName() + " and "
                + valueSerializer.getClass().getName()
                + ", which cannot be rebuilt from a writer's bytes. They are never bypassed, so use send(), or a producer"
                + " with stock serializers");
    }

    /** Returns the object that the serializer turns into exactly these bytes. */
    @SuppressWarnings("unchecked") // the table pairs each serializer with its own type
    public @Nullable T decode(String topic, byte @Nullable [] bytes) {
        if (bytes == null) {
            return null;
        }
        Function<byte[], Object> decoding = BY_SERIALIZER.get(serializer.getClass());
        try {
            T decoded = decoding == null ? null : (T) decoding.apply(bytes);
            if (Arrays.equals(bytes, serializer.serialize(topic, decoded))) {
                return decoded;
            }
        } catch (BufferUnderflowException | IllegalArgumentException malformed) {
            // Its message may quote the record.
        }
        throw new SerializationException("These " + bytes.length + " bytes are nothing that "
                + serializer.getClass().getSimpleName()
                + " writes, so the producer's plug-ins cannot be shown the record;"
                + " write it through a producer with ByteArraySerializer");
    }
}
