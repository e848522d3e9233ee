package io.sluice.producer;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Writes the four bytes of IEEE 754, the most significant first. */
public class FloatSerializer implements Serializer<Float> {
    public FloatSerializer() {}

    @Override
    public byte @Nullable [] serialize(String topic, @Nullable Float data) {
        return data == null
                ? null
                : ByteBuffer.allocate(Float.BYTES).putFloat(data).array();
    }
}
