package io.sluice.producer;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Writes the eight bytes of IEEE 754, the most significant first. Every NaN is written alike. */
public class DoubleSerializer implements Serializer<Double> {
    public DoubleSerializer() {}

    @Override
    public byte @Nullable [] serialize(String topic, @Nullable Double data) {
        return data == null
                ? null
                : ByteBuffer.allocate(Double.BYTES)
                        .putLong(Double.doubleToLongBits(data))
                        .array();
    }
}
